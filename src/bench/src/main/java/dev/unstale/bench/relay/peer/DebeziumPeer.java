package dev.unstale.bench.relay.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.DebeziumEngine.RecordCommitter;
import io.debezium.engine.RecordChangeEvent;
import io.debezium.engine.format.ChangeEventFormat;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** Debezium's embedded engine at its cheapest: no Kafka, no transforms and no serialization. */
public final class DebeziumPeer
    implements DebeziumEngine.ChangeConsumer<RecordChangeEvent<SourceRecord>> {
  private final Sink sink;

  private DebeziumPeer(Sink sink) {
    this.sink = sink;
  }

  /** Takes a superuser's postgres:// URL, the Redis URL, and {@code tuned} or {@code defaults}. */
  public static void main(String[] args) throws IOException {
    Properties settings = required(URI.create(args[0]));
    if (args[2].equals("tuned")) {
      settings.setProperty("poll.interval.ms", "1");
      settings.setProperty("max.batch.size", "8192");
      settings.setProperty("max.queue.size", "32768");
      settings.setProperty("record.processing.threads", "1");
      settings.setProperty("extended.headers.enabled", "false");
      settings.setProperty("statistics.metrics.enabled", "false");
    }
    try (Sink sink = new Sink(args[1]);
        var engine =
            DebeziumEngine.create(ChangeEventFormat.of(Connect.class))
                .using(settings)
                .notifying(new DebeziumPeer(sink))
                .build()) {
      engine.run();
    }
  }

  @Override
  public void handleBatch(
      List<RecordChangeEvent<SourceRecord>> events,
      RecordCommitter<RecordChangeEvent<SourceRecord>> committer)
      throws InterruptedException {
    List<byte[]> keys = new ArrayList<>(events.size());
    for (RecordChangeEvent<SourceRecord> event : events) {
      Struct change = (Struct) event.record().value();
      keys.add(change.getStruct("after").getString("cache_key").getBytes(UTF_8));
    }
    sink.delete(keys);
    if (!events.isEmpty()) {
      // The last offset covers the others.
      committer.markProcessed(events.get(events.size() - 1));
    }
    committer.markBatchFinished();
  }

  private static Properties required(URI database) {
    String[] login = database.getUserInfo().split(":", 2);
    Properties settings = new Properties();
    settings.setProperty("name", "bench");
    settings.setProperty("topic.prefix", "bench");
    settings.setProperty("connector.class", "io.debezium.connector.postgresql.PostgresConnector");
    settings.setProperty("plugin.name", "pgoutput");
    settings.setProperty("table.include.list", "public.outbox");
    settings.setProperty("offset.storage.file.filename", "offsets");
    settings.setProperty("database.hostname", database.getHost());
    settings.setProperty("database.port", String.valueOf(database.getPort()));
    settings.setProperty("database.dbname", database.getPath().substring(1));
    settings.setProperty("database.user", login[0]);
    settings.setProperty("database.password", login[1]);
    return settings;
  }
}
