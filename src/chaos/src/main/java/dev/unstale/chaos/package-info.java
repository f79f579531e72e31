/**
 * The chaos run: real relays, servers and clients under faults, and a check of the promises
 * afterwards. It may import the client, the protocol and the test kit, and knows the relay only as
 * a process.
 */
@NullMarked
package dev.unstale.chaos;

import org.jspecify.annotations.NullMarked;
