package io.convoy.spark.cli;

import io.convoy.runtime.Context;
import io.convoy.runtime.Device;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine;

/** What every command shares. */
abstract class Command implements Callable<Integer> {
  @CommandLine.Spec
  @SuppressWarnings("NullAway.Init")
  CommandLine.Model.CommandSpec spec;

  @CommandLine.Option(
      names = "--device",
      description =
          "auto (the default), gpu, cpu, a number from `convoy devices`, or part of a name.")
  String device = "auto";

  abstract void run(PrintWriter out) throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    PrintWriter out = spec.commandLine().getOut();
    run(out);
    out.flush();
    return 0;
  }

  Context openContext() {
    return new Context(Device.choose(device), Context.defaultCacheFolder());
  }
}
