package dev.unstale.relay.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.unstale.testkit.CommandResult;
import dev.unstale.testkit.Programs;
import dev.unstale.testkit.TestDatabase;
import org.junit.jupiter.api.Test;

/** How values and names become keys, whatever they hold and whoever writes them. */
class TrackSpellingIT extends SchemaFixture {
  @Test
  void spellingIgnoresTheSettingsOfTheConnection() {
    db.execute(
        """
        CREATE DOMAIN flag AS boolean;
        CREATE TABLE t (at timestamptz, day date, span interval, x float8, raw bytea, yes flag,
          code char(5), amount numeric(5, 2), id uuid, class regclass);
        SELECT unstale.track('t', 't|{at}|{day}|{span}|{x}|{raw}|{yes}|{code}|{amount}|{id}|{class}')""");

    // The JDBC driver refuses such a DateStyle.
    String script =
        """
        SET TimeZone = 'Asia/Tokyo'; SET DateStyle = 'German'; SET IntervalStyle = sql_standard;
        SET extra_float_digits = -10; SET bytea_output = escape; SET quote_all_identifiers = on;
        INSERT INTO t VALUES ('2025-01-02 03:04:05Z', '2025-01-02', '26 hours', 0.1234567891, 'a',
          true, 'ab', 1.5, 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', 't')""";
    CommandResult.of(new ProcessBuilder(Programs.postgres("psql"), "-c", script, db.url()))
        .orThrow();

    assertThat(db.queryStrings("SELECT cache_key FROM unstale.outbox"))
        .containsExactly(
            "t|2025-01-02 03:04:05+00|2025-01-02|PT26H|0.1234567891|\\x61|true|ab|1.50"
                + "|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|public.t");
    appendedBy("TRUNCATE t").containsExactly("evict_template t|{*}|{}|{}|{}|{}|{}|{*}|{}|{}|{*}");
  }

  @Test
  void namesAndTemplatesAreNeverExecuted() {
    db.execute(
        """
        CREATE SCHEMA "My Shop";
        CREATE TABLE "My Shop"."a'; --%s" ("Order Id" int, "x"");$$ %I" text, "{b}" text,
          key int, new int, row_keys int, found int)""");
    String table = "\"My Shop\".\"a'; --%s\"";
    db.execute(
        "SELECT unstale.track(?::regclass, ?, when_changed => '{key,new,row_keys,found}')",
        table,
        "');$$\\\n%s:{Order Id}:{\"Order Id\"}:{x\");$$ %I}:{\"{b}\"}:{key}{new}{row_keys}{found}");
    String insert = "INSERT INTO " + table + " VALUES (1, '''', '%s', 2, 3, 4, 5)";
    String key = "');$$\\\n%s:1:1:':%s:2345";

    appendedBy("SET standard_conforming_strings = off;" + insert).containsExactly(key);
    appendedBy("UPDATE " + table + " SET found = 6").containsExactly(key, key.replace('5', '6'));
    appendedBy(db.asSuperuser(), "SET session_replication_role = replica;" + insert)
        .containsExactly(key);
    assertThat(tracked("table_name")).isEqualTo(table);
    assertHealthy();
  }

  @Test
  void keysThatTheOutboxWouldRefuseNeverFailTheStatement() {
    db.execute("CREATE TABLE t (name text); SELECT unstale.track('t', 'u{name}')");

    appendedBy("INSERT INTO t VALUES ('nstale:default:marker'), ('nstale:tag:x'), (''), ('a:b')")
        .containsExactly("u", "ua:b");
    appendedBy("INSERT INTO t VALUES ('{:' || repeat('é', 40000))")
        .containsExactly("evict_template u{{:" + "é".repeat(7997) + "{*}");
  }

  @Test
  void aKeyThatIsNotUnicodeSweepsTheTemplate() {
    useEncoding("SQL_ASCII");
    db.execute("CREATE TABLE t (name text); SELECT unstale.track('t', 't:{name}', bloom => 'f')");

    appendedBy("INSERT INTO t VALUES (convert_from('\\xff', 'SQL_ASCII'))")
        .containsExactly("evict_template t:{*}");
  }

  @Test
  void columnsOfDifferentCollationsAndOddTypesMix() {
    db.execute(
        """
        CREATE TYPE pair AS (a int, b int);
        CREATE TABLE t (a text COLLATE "C", b text COLLATE "POSIX", p pair, at point, list int[],
          twice int GENERATED ALWAYS AS (length(a) * 2) STORED);
        SELECT unstale.track('t', 't:{a}{b}{p}{at}{list}{twice}', when_changed => '{a,b,at}')""");

    appendedBy("INSERT INTO t VALUES ('a', 'b', (NULL, NULL), '(1,2)', '{3}')")
        .containsExactly("t:ab(,)(1,2){3}2");
    appendedBy("UPDATE t SET at = at").isEmpty();
  }

  @Test
  void aWriterNeedsNoRightsAndLendsNoCodeToTheTracker() {
    TestDatabase writer = db.createRole();
    db.asSuperuser().execute("CREATE SCHEMA own AUTHORIZATION " + writer.user());
    writer.execute(
        """
        CREATE TYPE own.mood AS ENUM ('glad');
        CREATE FUNCTION own.spell(own.mood) RETURNS text LANGUAGE sql AS $$ SELECT 'cast' $$;
        CREATE CAST (own.mood AS text) WITH FUNCTION own.spell AS IMPLICIT;
        CREATE FUNCTION own.concat(text, own.mood) RETURNS text LANGUAGE sql AS $$ SELECT 'path' $$;
        CREATE FUNCTION own.octet_length(text) RETURNS int LANGUAGE sql AS 'SELECT 100000';
        CREATE TABLE own.t (mood own.mood)""");
    db.asSuperuser().execute("SELECT unstale.track('own.t', 't:{mood}')");

    appendedBy(
            writer,
            """
            SET search_path = own, pg_catalog;
            CREATE TEMP TABLE changed (mood text);
            INSERT INTO t VALUES ('glad')""")
        .containsExactly("t:glad");
    assertThat(db.queryString("SELECT proowner::regrole FROM pg_proc WHERE prosecdef"))
        .isEqualTo(db.user());
    refusalOf(db, "SELECT unstale.untrack(table_name) FROM unstale.tracked")
        .hasMessageContaining("GRANT " + writer.user() + " TO " + db.user());
  }
}
