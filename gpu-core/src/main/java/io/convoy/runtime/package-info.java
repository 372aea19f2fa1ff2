/** The OpenCL runtime. This is the only package that sees JOCL. */
package io.convoy.runtime;
