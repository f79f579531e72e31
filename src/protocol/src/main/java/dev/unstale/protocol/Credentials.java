package dev.unstale.protocol;

import org.jspecify.annotations.Nullable;

/**
 * How to log in to Redis.
 *
 * @param user empty for the default user
 * @param password empty if there is none
 */
public record Credentials(String user, String password) {
  /** Returns the arguments of AUTH, or null if there is no need to send it. */
  String @Nullable [] authArguments() {
    if (!user.isEmpty()) {
      return new String[] {user, password};
    }
    return password.isEmpty() ? null : new String[] {password};
  }

  /** Returns the part of a URL before its host, with the password masked. */
  @Override
  public String toString() {
    return user.isEmpty() && password.isEmpty() ? "" : user + ":***@";
  }
}
