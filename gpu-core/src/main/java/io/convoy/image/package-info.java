/** Images on the host: their pixel orders, and decoding. */
package io.convoy.image;
