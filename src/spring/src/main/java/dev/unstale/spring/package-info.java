/**
 * Puts Spring's cache annotations on the Java client, and configures that in Spring Boot 3.5 and 4.
 * It may import the client, the protocol, Spring and, behind a check for them, Hibernate and
 * Micrometer.
 */
@NullMarked
package dev.unstale.spring;

import org.jspecify.annotations.NullMarked;
