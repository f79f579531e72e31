package dev.unstale.relay.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.TestDatabase;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the outbox accepts, and from whom. */
class OutboxIT extends SchemaFixture {
  private static final String INSERT =
      "INSERT INTO unstale.outbox (op, cache_key, value, bytes, version, ttl, again) VALUES (%s)";

  @Test
  void aWriterCanUseEveryFunction() {
    appendedBy(
            writer(),
            """
            INSERT INTO unstale.outbox (cache_key) VALUES ('a');
            INSERT INTO unstale.outbox (op, cache_key, bytes, version) VALUES ('put', 'b', '', 0);
            SELECT unstale.evict('c'), unstale.evict('d', version => 8),
              unstale.evict_all(ARRAY['e', 'f']), unstale.evict_all('{}'), unstale.evict_all(NULL),
              unstale.put('g', '{"a":1}', version => 7, ttl => '5 minutes'),
              unstale.put('h', '{"a":1}'::jsonb, 7), unstale.evict_prefix('i:'),
              unstale.evict_tag('j'), unstale.bloom_add('k', '42')""")
        .containsExactly(
            "a",
            "put b",
            "c",
            "d",
            "e",
            "f",
            "put g {\"a\":1}",
            "put h {\"a\": 1}",
            "evict_prefix i:",
            "unstale:tag:j",
            "bloom_add k 42");
    assertThat(
            db.queryStrings(
                "SELECT concat_ws(' ', version, ttl, again) FROM unstale.outbox"
                    + " WHERE cache_key IN ('a', 'd', 'g') ORDER BY id"))
        .containsExactly("t", "8 t", "7 00:05:00 t");
  }

  @Test
  void aRowThatCanNeverBeRightIsRefusedWithItsRuleAndWithoutItsValue() {
    Map<String, List<String>> rowsByRule =
        Map.ofEntries(
            rule(
                "must not be null or empty",
                "'evict', NULL, NULL, NULL, NULL, NULL, true",
                "'evict', '', NULL, NULL, NULL, NULL, true",
                "'put', NULL, 'secret', NULL, 1, NULL, true",
                "'evict_prefix', '', NULL, NULL, NULL, NULL, true"),
            rule(
                "must not exceed 64 KB",
                "'evict', repeat('é', 32769), NULL, NULL, NULL, NULL, true",
                "'bloom_add', 'f', repeat('secret', 11000), NULL, NULL, NULL, true"),
            rule(
                "op must be",
                "NULL, 'k', 'secret', NULL, 1, NULL, true",
                "'PUT', 'k', 'secret', NULL, 1, NULL, true"),
            rule(
                "again must be",
                "'put', 'k', 'secret', NULL, 1, NULL, NULL",
                "'evict', 'k', NULL, NULL, NULL, NULL, NULL"),
            rule(
                "belong to Unstale",
                "'evict', 'unstale:default:marker', NULL, NULL, NULL, NULL, true",
                "'evict', 'unstale:tag:', NULL, NULL, NULL, NULL, true",
                "'evict', 'unstale:tag:a', NULL, NULL, 1, NULL, true",
                "'put', 'unstale:tag:a', 'secret', NULL, 1, NULL, true",
                "'evict_prefix', 'unstale:', NULL, NULL, NULL, NULL, true",
                "'evict_template', 'unstale:{}', NULL, NULL, NULL, NULL, true"),
            rule(
                "must not be negative",
                "'put', 'k', 'secret', NULL, -1, NULL, true",
                "'evict', 'k', NULL, NULL, -1, NULL, true"),
            rule("needs a version", "'put', 'k', 'secret', NULL, NULL, NULL, true"),
            rule(
                "either value or bytes",
                "'put', 'k', NULL, NULL, 1, NULL, true",
                "'put', 'k', 'secret', 'secret', 1, NULL, true"),
            rule(
                "ttl must be positive",
                "'put', 'k', 'secret', NULL, 1, '0', true",
                "'put', 'k', 'secret', NULL, 1, '1 microsecond', true",
                "'put', 'k', 'secret', NULL, 1, '-1 year +361 days', true"),
            rule(
                "name of a Bloom filter",
                "'bloom_add', 'a b', 'secret', NULL, NULL, NULL, true",
                "'bloom_void', repeat('f', 129), NULL, NULL, NULL, NULL, true"),
            rule(
                "needs its item",
                "'bloom_add', 'f', NULL, NULL, NULL, NULL, true",
                "'bloom_add', 'f', 'secret', 'secret', NULL, NULL, true"));
    TestDatabase writer = writer();
    rowsByRule.forEach(
        (rule, rows) ->
            rows.forEach(
                row ->
                    refusalOf(writer, INSERT.formatted(row))
                        .hasMessageContaining(rule)
                        .hasMessageNotContaining("secret")));
  }

  @Test
  void onlyWellFormedTemplatesAreAccepted() {
    String insert = "INSERT INTO unstale.outbox (op, cache_key) VALUES ('evict_template', '%s')";
    for (String good :
        List.of("a{}", "{{{}}}", "a:{*}:{}", "unstale:tag:a{}", "a" + "{}".repeat(32))) {
      appendedBy(insert.formatted(good)).hasSize(1);
    }
    for (String bad :
        List.of("{}", "{*}", "{", "a{", "a}", "a{id}", "unstale:tag:{}", "a" + "{}".repeat(33))) {
      refusalOf(db, insert.formatted(bad)).hasMessageContaining("a literal prefix");
    }
  }

  @Test
  void textThatTheRelayCouldNotReadIsRefused() {
    useEncoding("SQL_ASCII");
    TestDatabase writer = writer();
    String invalid = "convert_from('\\x61ff', 'SQL_ASCII')";

    appendedBy(writer, "SELECT unstale.evict('é'), unstale.put('k', 'é', 1)").hasSize(2);
    for (String call : List.of("evict(%s)", "put('k', %s, 1)", "bloom_add('f', %s)")) {
      refusalOf(writer, "SELECT unstale." + call.formatted(invalid))
          .hasMessageContaining("UTF-8")
          .hasMessageNotContaining("0xff");
    }
  }

  @Test
  void aByteWithNoUnicodeCharacterIsRefused() {
    useEncoding("WIN1252");

    appendedBy("SELECT unstale.evict('€')").containsExactly("€");
    refusalOf(db, "SELECT unstale.evict(convert_from('\\x81', 'WIN1252'))")
        .hasMessageContaining("UTF-8");
  }

  @Test
  void aWriterCannotReadChangeOrForgeRows() {
    TestDatabase writer = writer();
    for (String statement :
        List.of(
            "TABLE unstale.outbox",
            "TABLE unstale.pending",
            "TABLE unstale.dead_letter",
            "INSERT INTO unstale.outbox (cache_key) VALUES ('k') RETURNING cache_key",
            "INSERT INTO unstale.outbox (cache_key, txid) VALUES ('k', '3')",
            "INSERT INTO unstale.outbox (cache_key, target) VALUES ('k', 'other')",
            "UPDATE unstale.outbox SET cache_key = 'k'",
            "DELETE FROM unstale.outbox",
            "SELECT unstale.prune(1)",
            "SELECT unstale.grant_relay(current_user)")) {
      refusalOf(writer, statement).hasMessageContaining("permission denied");
    }
  }

  @Test
  void noFunctionOnTheSearchPathBendsTheRulesOrRunsAsTheOwner() {
    db.execute(
        """
        CREATE SCHEMA own;
        CREATE FUNCTION own.starts_with(text, text) RETURNS boolean LANGUAGE sql AS 'SELECT false';
        CREATE FUNCTION own.format(text, name) RETURNS text LANGUAGE sql AS $$ SELECT 'SELECT 1 / 0' $$""");
    String path = "SET search_path = own, pg_catalog;";

    refusalOf(db, path + "SELECT unstale.evict('unstale:default:marker')")
        .hasMessageContaining("belong to Unstale");
    appendedBy(path + "SELECT unstale.grant_relay(current_user)").isEmpty();
  }

  @Test
  void nothingIsGrantedToPublic() {
    db.execute("CREATE TABLE t (id int); SELECT unstale.track('t', 't:{id}')");
    refusalOf(db, "SELECT unstale.grant_writer('public')").hasMessageContaining("does not exist");

    assertThat(
            db.queryStrings(
                """
                SELECT proname FROM pg_proc
                WHERE pronamespace = 'unstale'::regnamespace AND has_function_privilege('public', oid, 'EXECUTE')
                UNION ALL
                SELECT relname FROM pg_class, aclexplode(relacl)
                WHERE relnamespace = 'unstale'::regnamespace AND grantee = 0
                UNION ALL
                SELECT 'schema' WHERE has_schema_privilege('public', 'unstale', 'USAGE, CREATE')"""))
        .isEmpty();
  }

  @Test
  void aRoleNameStaysAName() {
    String name = "x\"; DROP TABLE unstale.outbox; --" + db.name();
    db.asSuperuser().execute("CREATE ROLE \"" + name.replace("\"", "\"\"") + "\"");

    db.execute("SELECT unstale.grant_relay(?::name)", name);

    assertThat(
            db.queryBoolean(
                "SELECT has_table_privilege(?::name, 'unstale.outbox', 'SELECT')", name))
        .isTrue();
  }

  @Test
  void whatOperatorsReadHasNoColumnForAValue() {
    assertThat(
            db.queryStrings(
                """
                SELECT column_name FROM information_schema.columns
                WHERE table_schema = 'unstale' AND table_name IN ('pending', 'retry', 'dead_letter', 'tracked')"""))
        .contains("id", "cache_key", "error", "problem")
        .doesNotContain("value", "bytes");
  }

  private TestDatabase writer() {
    TestDatabase writer = db.createRole();
    db.execute("SELECT unstale.grant_writer(?::name)", writer.user());
    return writer;
  }

  private static Map.Entry<String, List<String>> rule(String message, String... rows) {
    return Map.entry(message, List.of(rows));
  }
}
