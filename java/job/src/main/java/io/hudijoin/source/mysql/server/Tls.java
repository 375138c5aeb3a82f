package io.hudijoin.source.mysql.server;

import com.github.shyiko.mysql.binlog.network.SSLSocketFactory;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlConnectorConfig.SecureConnectionMode;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Refusal;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.apache.flink.shaded.netty4.io.netty.handler.ssl.util.InsecureTrustManagerFactory;

/** Gives the JDBC connections and the binlog connection the same TLS. */
public final class Tls {
  private static final String AUTHORITIES = "hudijoin.authorities";

  /** It guards nothing, since the store holds public certificates. */
  private static final String STORE_PASSWORD = "public";

  private static final Map<String, String> STORE_URLS = new ConcurrentHashMap<>();

  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----[\\w\\s+/=]+-----END CERTIFICATE-----");

  private Tls() {}

  /** The certificates in a PEM file, and nothing else of it, since it may hold a key too. */
  static String readAuthorities(String file) {
    Refusal unusable =
        Cause.ACCESS_DENIED.refusal(
            "tls_ca names " + file + ", which cannot be read or holds no certificate.",
            "give the PEM file of the authority that signed the server's certificate.");
    try {
      String text = Files.readString(Path.of(file), StandardCharsets.ISO_8859_1);
      Stream<MatchResult> certificates = CERTIFICATE.matcher(text.replace("\r\n", "\n")).results();
      String found = certificates.map(MatchResult::group).collect(Collectors.joining("\n"));
      if (store(found).size() == 0) {
        throw unusable;
      }
      return found;
    } catch (IOException | GeneralSecurityException e) {
      throw unusable;
    }
  }

  static Properties forJdbc(Login login) {
    Properties jdbc = new Properties();
    jdbc.setProperty("sslMode", login.tls().toUpperCase(Locale.ROOT));
    if (login.authorities() != null) {
      String url = STORE_URLS.computeIfAbsent(login.authorities(), Tls::save);
      jdbc.setProperty("trustCertificateKeyStoreUrl", url);
      jdbc.setProperty("trustCertificateKeyStorePassword", STORE_PASSWORD);
    }
    return jdbc;
  }

  public static Properties forBinlog(Login login) {
    Properties debezium = new Properties();
    debezium.setProperty(MySqlConnectorConfig.SSL_MODE.name(), login.tls());
    if (login.authorities() != null) {
      debezium.setProperty(AUTHORITIES, login.authorities());
    }
    return debezium;
  }

  /** The driver takes authorities only from a file. */
  private static String save(String authorities) {
    try {
      Path file = Files.createTempFile("authorities", ".jks");
      try (OutputStream out = Files.newOutputStream(file)) {
        store(authorities).store(out, STORE_PASSWORD.toCharArray());
      }
      return file.toUri().toString();
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("The certificates of tls_ca cannot be used", e);
    }
  }

  /** The client's own check of a server's name goes by a reverse look-up of its address. */
  public static SSLSocketFactory sockets(MySqlConnectorConfig config) {
    boolean identity = config.sslMode() == SecureConnectionMode.VERIFY_IDENTITY;
    boolean verify = identity || config.sslMode() == SecureConnectionMode.VERIFY_CA;
    var factory = context(verify, config.getConfig().getString(AUTHORITIES)).getSocketFactory();
    return plain -> {
      try {
        SSLSocket socket =
            (SSLSocket) factory.createSocket(plain, config.hostname(), config.port(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm(identity ? "HTTPS" : null);
        socket.setSSLParameters(parameters);
        return socket;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  private static SSLContext context(boolean verify, String authorities) {
    try {
      // As in MySQL's clients, the modes preferred and required check no certificate.
      TrustManager[] managers = InsecureTrustManagerFactory.INSTANCE.getTrustManagers();
      if (verify) {
        TrustManagerFactory trust =
            TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities == null ? null : store(authorities));
        managers = trust.getTrustManagers();
      }
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, managers, null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("The certificates of tls_ca cannot be used", e);
    }
  }

  private static KeyStore store(String authorities) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    var pem = new ByteArrayInputStream(authorities.getBytes(StandardCharsets.US_ASCII));
    for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
      store.setCertificateEntry("authority-" + store.size(), each);
    }
    return store;
  }
}
