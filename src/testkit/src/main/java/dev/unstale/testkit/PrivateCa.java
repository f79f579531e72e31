package dev.unstale.testkit;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A new certificate authority that nobody trusts, and one server certificate signed by it. */
public final class PrivateCa {
  private static final String NEW_KEY = " -newkey rsa:2048 -nodes";

  private final Path folder = Janitor.newFolder("ca");

  private PrivateCa(String names) {
    Unchecked.run(() -> Files.writeString(folder.resolve("names"), "subjectAltName=" + names));
    openssl("req -x509 -days 2 -subj /CN=test-ca -keyout ca.key -out ca.pem" + NEW_KEY);
    openssl("req -subj /CN=test-server -keyout server.key -out server.csr" + NEW_KEY);
    openssl(
        "x509 -req -days 2 -in server.csr -CA ca.pem -CAkey ca.key -set_serial 1"
            + " -extfile names -out server.pem");
  }

  /** Its server certificate is good for the loopback address. */
  public static PrivateCa create() {
    return new PrivateCa("IP:" + Ports.HOST + ",DNS:localhost");
  }

  /** Its server certificate names another host, so a careful client must refuse it. */
  public static PrivateCa createForAnotherHost() {
    return new PrivateCa("DNS:elsewhere.invalid");
  }

  /** The authority's own certificate, as a PEM file. */
  public Path certificate() {
    return folder.resolve("ca.pem");
  }

  /** A context that trusts this authority alone. */
  public SSLContext sslContext() {
    return sslContext(null);
  }

  /** The same, which also shows the signed certificate to a server that asks for one. */
  public SSLContext sslContextWithCertificate() {
    openssl("pkcs12 -export -in server.pem -inkey server.key -passout pass:test -out keys.p12");
    return Unchecked.get(
        () -> {
          char[] password = "test".toCharArray();
          var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
          keys.init(KeyStore.getInstance(folder.resolve("keys.p12").toFile(), password), password);
          return sslContext(keys.getKeyManagers());
        });
  }

  private SSLContext sslContext(KeyManager @Nullable [] keys) {
    return Unchecked.get(
        () -> {
          KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
          store.load(null, null);
          try (InputStream pem = Files.newInputStream(certificate())) {
            store.setCertificateEntry(
                "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
          }
          var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
          trust.init(store);
          SSLContext context = SSLContext.getInstance("TLS");
          context.init(keys, trust.getTrustManagers(), null);
          return context;
        });
  }

  List<String> redisConfig() {
    return List.of(
        "tls-ca-cert-file \"" + certificate() + "\"",
        "tls-cert-file \"" + folder.resolve("server.pem") + "\"",
        "tls-key-file \"" + folder.resolve("server.key") + "\"",
        "tls-auth-clients no",
        "tls-replication yes",
        "tls-cluster yes");
  }

  private void openssl(String arguments) {
    var builder = new ProcessBuilder(("openssl " + arguments).split(" "));
    CommandResult.of(builder.directory(folder.toFile())).orThrow();
  }
}
