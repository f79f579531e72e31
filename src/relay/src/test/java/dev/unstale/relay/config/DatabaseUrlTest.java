package dev.unstale.relay.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DatabaseUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      postgres://u:p@h/db                          | h:5432/db        | password        | p
      postgresql://u:a+b%40%25@h:6432/db           | h:6432/db        | password        | a+b@%
      postgres://u:a@b/c#d?@h/db                   | h:5432/db        | password        | a@b/c#d?
      postgres://shop@[::1]                        | [::1]:5432/shop  | user            | shop
      postgres://h/db?user=me@server               | h:5432/db        | user            | me@server
      postgres://h/my%20db?sslmode=require         | h:5432/my+db     | sslmode         | require
      postgres://h/db?channel_binding=require      | h:5432/db        | channelBinding  | require
      postgres://h/db?sslrootcert=system           | h:5432/db        | sslmode         | verify-full
      postgres://h/d?sslmode=require&sslrootcert=a | h:5432/d         | sslmode         | verify-ca
      postgres://h/db?options=endpoint%3De         | h:5432/db        | options         | endpoint=e
      postgres://u@h/db?pgbouncer=true&schema=s    | h:5432/db        | user            | u
      postgresql+psycopg2://h/db?connect_timeout=7 | h:5432/db        | connectTimeout  | 7
      postgres://a,b:1/db?target_session_attrs=any | a:5432,b:1/db    | targetServerType | any
      jdbc:postgresql://h/db?user=u&password=a+b   | h:5432/db        | password        | a+b
      jdbc:postgresql://h/db?options=-c+a=b        | h:5432/db        | options         | -c a=b
      """)
  void readsUrlsAsProvidersPrintThem(String written, String location, String name, String value) {
    DatabaseUrl url = DatabaseUrl.parse(written);
    assertThat(url.jdbcUrl()).isEqualTo("jdbc:postgresql://" + location);
    assertThat(url.properties()).containsEntry(name, value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      mysql://u:secret@h/db                        | scheme
      host=h password=secret                       | scheme
      postgres:///db?password=secret               | no host
      postgres://h?password=secret                 | no database
      postgres://u:secret@h/db?sslmod=require      | Did you mean sslmode?
      postgres://u:secret@h/db?sslmode=required    | verify-full
      postgres://u:secret@h/db?ssl=require         | true, false
      postgres://u:secret@h/db?connect_timeout=5s  | whole number
      postgres://u:secret@h/db?host=/tmp           | Unix sockets
      postgres://h/db?password=a&secret=b          | unknown
      """)
  void namesTheCauseAndNeverThePassword(String written, String cause) {
    assertThatThrownBy(() -> DatabaseUrl.parse(written))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret");
  }
}
