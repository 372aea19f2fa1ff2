package io.convoy.spark.cli;

import io.convoy.runtime.DeviceException;
import java.io.UncheckedIOException;
import picocli.CommandLine;

/** Convoy's commands. */
@CommandLine.Command(
    name = "convoy",
    description = "Convolutions for Apache Spark, on OpenCL.",
    subcommands = {
      DemoCommand.class,
      FilterCommand.class,
      PredictCommand.class,
      DevicesCommand.class,
      ExplainCommand.class,
      TuneCommand.class
    })
public final class Main {
  @CommandLine.Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Shows this help.")
  boolean help;

  private Main() {}

  public static void main(String[] arguments) {
    System.exit(commandLine().execute(arguments));
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler((failure, command, parsed) -> {
          // Spark wraps what a task throws.
          for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof IllegalArgumentException
                || cause instanceof UncheckedIOException
                || cause instanceof DeviceException) {
              command.getErr().println("convoy: " + cause.getMessage());
              return 1;
            }
          }
          throw failure;
        });
  }
}
