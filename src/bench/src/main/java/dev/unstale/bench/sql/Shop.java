package dev.unstale.bench.sql;

import dev.unstale.testkit.PostgresServer;
import dev.unstale.testkit.RelayProcess;
import dev.unstale.testkit.TestDatabase;

/** A fresh PostgreSQL with the schema, where each trial gets new tables. */
final class Shop implements AutoCloseable {
  private final PostgresServer postgres =
      PostgresServer.start("shared_buffers=512MB", "max_wal_size=8GB", "autovacuum=off");
  private final TestDatabase database = postgres.createDatabase();

  Shop() {
    RelayProcess.command("migrate", "--database-url=" + database.url()).orThrow();
  }

  /** The same statement, on the tracked twin of {@code products}. */
  static String onTrackedTable(String statement) {
    return statement.replace("products", "tracked_products");
  }

  /** Fills a new table {@code products} and its twin, and empties the outbox. */
  TestDatabase reset(int products) {
    String create =
        """
        DROP TABLE IF EXISTS products;
        CREATE TABLE products (id int PRIMARY KEY, name text, price int);
        INSERT INTO products SELECT n, 'Product ' || n, 100 FROM generate_series(1, %d) n"""
            .formatted(products);
    database.execute(create);
    database.execute(onTrackedTable(create + "; SELECT unstale.track('products', 'product:{id}')"));
    database.execute("TRUNCATE unstale.outbox");
    return database;
  }

  /** Fails a trial that did not write what it was timed for. */
  void requireOutboxRows(long expected) {
    long found = database.queryLong("SELECT count(*) FROM unstale.outbox");
    if (found != expected) {
      throw new IllegalStateException("The outbox has " + found + " rows, not " + expected);
    }
  }

  @Override
  public void close() {
    postgres.close();
  }
}
