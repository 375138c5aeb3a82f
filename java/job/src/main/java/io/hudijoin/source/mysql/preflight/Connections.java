package io.hudijoin.source.mysql.preflight;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.exceptions.UnableToConnectException;
import io.hudijoin.error.Cause;
import io.hudijoin.error.Failures;
import io.hudijoin.error.Refusal;
import io.hudijoin.source.mysql.server.Login;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Logs in to a server, and says why that fails. */
final class Connections {
  private static final int SECURE_TRANSPORT_REQUIRED = 3159;
  private static final int ACCOUNT_LOCKED = 3118;

  private Connections() {}

  /** The catalog's login has the mode "preferred" settled as "required" or "disabled". */
  static Catalog open(Login login, String password) {
    boolean preferred = login.tls().equals("preferred");
    try {
      try {
        return open(login, preferred ? "required" : login.tls(), password);
      } catch (SQLException e) {
        if (!preferred || !isAboutTls(e)) {
          throw e;
        }
        return open(login, "disabled", password);
      }
    } catch (SQLException e) {
      throw refused(login, e);
    }
  }

  static Refusal unreachable(Login login, SQLException failure) {
    return new Refusal(
        failure.getErrorCode() == ACCOUNT_LOCKED ? Cause.ACCESS_DENIED : Cause.UNREACHABLE,
        "MySQL at %s does not answer: %s".formatted(login, reason(failure)),
        "check the host and port in the URL, and that the server is running and reachable.");
  }

  private static Catalog open(Login login, String tls, String password) throws SQLException {
    Login settled = new Login(login.host(), login.port(), login.user(), tls, login.authorities());
    Catalog server = new Catalog(settled, password);
    server.connection();
    return server;
  }

  private static Refusal refused(Login login, SQLException failure) {
    if (!login.tls().equals("disabled") && isAboutTls(failure)) {
      return Cause.ACCESS_DENIED.refusal(
          "MySQL at %s gives no TLS that meets tls=\"%s\": %s"
              .formatted(login, login.tls(), reason(failure)),
          "turn TLS on in the server, give tls_ca= the authority that signed its certificate, and"
              + " use the host name that the certificate has.");
    } else if (failure.getErrorCode() == SECURE_TRANSPORT_REQUIRED) {
      return Cause.ACCESS_DENIED.refusal(
          "MySQL at %s takes only connections with TLS.".formatted(login), "set tls=\"required\".");
    } else if (failure.getErrorCode() == MysqlErrorNumbers.ER_ACCESS_DENIED_ERROR) {
      return Cause.ACCESS_DENIED.refusal(
          "MySQL at %s refused the user %s with this password.".formatted(login, login.user()),
          "check the password, and that the account may connect from this machine"
              + (login.tls().equals("disabled") ? " without TLS." : "."));
    }
    return unreachable(login, failure);
  }

  /** A failed handshake, a certificate for another host, or a server that offers no TLS. */
  private static boolean isAboutTls(SQLException failure) {
    return Stream.of(SSLException.class, CertificateException.class, UnableToConnectException.class)
        .anyMatch(type -> Failures.find(failure, type).isPresent());
  }

  private static String reason(SQLException failure) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    return root.getMessage() == null ? root.toString() : root.getMessage().strip();
  }
}
