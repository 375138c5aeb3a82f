import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;

/**
 * A Flink SQL session, with the settings key=value of its arguments. Each line of standard input is
 * a file's name, a tab and a statement. The file gets a line of JSON for each row as it comes, and
 * one for the end or the failure. flink.py starts it.
 */
public final class FlinkQueries {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] arguments) throws IOException {
    Configuration settings = new Configuration();
    for (String setting : arguments) {
      String[] parts = setting.split("=", 2);
      settings.setString(parts[0], parts[1]);
    }
    TableEnvironment session = TableEnvironment.create(settings);
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      String[] request = line.split("\t", 2);
      PrintWriter out = new PrintWriter(request[0]);
      try {
        TableResult result = session.executeSql(request[1]);
        new Thread(() -> copy(result, out)).start();
      } catch (RuntimeException | LinkageError failure) {
        fail(failure, out);
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static void copy(TableResult result, PrintWriter out) {
    List<String> names = result.getResolvedSchema().getColumnNames();
    try {
      result
          .collect()
          .forEachRemaining(row -> print(Map.of(row.getKind().name(), values(row, names)), out));
      print(Map.of("end", true), out);
    } catch (RuntimeException failure) {
      fail(failure, out);
    }
  }

  private static Map<String, Object> values(Row row, List<String> names) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (String name : names) {
      Object value = row.getField(values.size());
      boolean asText = value instanceof Temporal || value instanceof BigDecimal;
      values.put(name, asText ? value.toString() : value);
    }
    return values;
  }

  private static void fail(Throwable failure, PrintWriter out) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    print(Map.of("error", trace.toString()), out);
  }

  private static void print(Map<String, ?> line, PrintWriter out) {
    out.println(JSON.valueToTree(line).toString());
    out.flush();
  }
}
