/** The one place where options, which every language passes as strings, become operators. */
package io.convoy.options;
