package dev.unstale.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URLEncoder;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      redis://localhost                        | redis://localhost:6379
      REDIS://cache_1:6380/                    | redis://cache_1:6380
      rediss://:secret@host.example:6380/2     | rediss://:***@host.example:6380/2
      valkeys://default:secret@host:1          | rediss://default:***@host:1
      redis://[::1]:7000/1                     | redis://[::1]:7000/1
      redis://[fe80::1%25eth0]                 | redis://[fe80::1%eth0]:6379
      redis://host?db=3                        | redis://host:6379/3
      rediss://host?ssl_cert_reqs=required     | rediss://host:6379
      redis+sentinel://a,b:26380/main          | redis+sentinel://a:26379,b:26380/main
      rediss+sentinel://u:secret@a,[::1]/m/4   | rediss+sentinel://u:***@a:26379,[::1]:26379/m/4
      redis+cluster://a:7000,b/0               | redis+cluster://a:7000,b:6379
      """)
  void readsEveryFormAndPrintsItWithoutThePassword(String written, String printed) {
    assertThat(RedisUrl.parse(written)).hasToString(printed);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      redis://:a+b=@h                    | ''    | a+b=
      redis://relay:p%40ss%2F%C3%A9@h/1  | relay | p@ss/é
      redis://relay:p@ss/w:o#r?d@h/1     | relay | p@ss/w:o#r?d
      redis://secret@h                   | ''    | secret
      redis://h?username=u&password=a@b  | u     | a@b
      """)
  void readsCredentials(String written, String user, String password) {
    RedisUrl url = RedisUrl.parse(written);
    assertThat(url.credentials()).isEqualTo(new Credentials(user, password));
    assertThat(url.endpoints()).containsExactly(new Endpoint("h", 6379));
  }

  @Test
  void sentinelsHaveTheirOwnCredentials() {
    RedisUrl url =
        RedisUrl.parse("redis+sentinel://u:p@a/m?sentinel_username=s&sentinel_password=q");
    assertThat(url.credentials()).isEqualTo(new Credentials("u", "p"));
    assertThat(url.sentinelCredentials()).isEqualTo(new Credentials("s", "q"));
  }

  @Property(seed = "1", tries = 300)
  void anyEscapedPasswordSurvives(@ForAll String text) {
    String escaped = URLEncoder.encode(text, UTF_8).replace("+", "%20");
    assertThat(RedisUrl.parse("redis://u:" + escaped + "@h").credentials().password())
        .isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      localhost:6379                           | scheme
      http://:secret@h                         | scheme
      redis://:secret@                         | no host
      redis://user:secret                      | name:port
      redis://:secret@::1                      | [IPv6]
      redis://:secret@h:0                      | between 1 and 65535
      redis://:secret@h:65536                  | between 1 and 65535
      redis://:secret@h/secret                 | must be a number
      redis://:secret%zz@h                     | %25
      redis://:secret@a,b                      | redis+cluster
      redis://h?password=a&secret              | %26
      redis://h?password=a&secret=b            | unknown
      redis+sentinel://:secret@a               | master's name
      redis+cluster://:secret@a/1              | only database 0
      rediss://:secret@h?ssl_cert_reqs=none    | always verified
      """)
  void namesTheCauseAndNeverThePassword(String written, String cause) {
    assertThatThrownBy(() -> RedisUrl.parse(written))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContaining("secret")
        .hasNoCause();
  }
}
