package io.hudijoin.expression;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.functions.util.RuntimeUDFContext;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.GeneratedClass;
import org.apache.flink.table.runtime.generated.GeneratedOperator;

/**
 * The superclass of the code that Flink SQL generates for an expression. Flink makes that code a
 * stream operator, which opens only inside a task. With this class in the operator's place it runs
 * anywhere, as verify needs. The generated code uses the members by these names.
 */
public abstract class GeneratedCalc {
  // Each pattern spans lines, so no string literal of the expression can match it.
  private static final Pattern SUPERTYPES = Pattern.compile("extends \\S+\n\\s*implements \\S+");
  private static final Pattern TASK_SETUP =
      Pattern.compile("this\\.setup\\(task, config, output\\);\n[^}]*}");

  protected final GeneratedCalc output = this;
  private RowData result;

  /** The generated operator as a subclass of this class. */
  static GeneratedClass<?> detach(GeneratedClass<?> operator) {
    String extension = Matcher.quoteReplacement("extends " + GeneratedCalc.class.getName());
    String code = SUPERTYPES.matcher(operator.getCode()).replaceFirst(extension);
    code = TASK_SETUP.matcher(code).replaceFirst("");
    return new GeneratedOperator<>(
        operator.getClassName(), code, operator.getReferences(), new Configuration());
  }

  /** Compiles and opens what {@link #detach} gave. A failure is no fault of a row, so an error. */
  static GeneratedCalc load(GeneratedClass<?> code) {
    try {
      // The references, and then the task, its config, its output and its timers.
      Object[] arguments = {code.getReferences(), null, null, null, null};
      GeneratedCalc calc =
          (GeneratedCalc) code.newInstance(GeneratedCalc.class.getClassLoader(), arguments);
      calc.open();
      return calc;
    } catch (Exception e) {
      throw new LinkageError("Cannot load the code that Flink SQL generated", e);
    }
  }

  RowData apply(RowData row) throws Exception {
    processElement(new StreamRecord<>(row));
    return result;
  }

  public abstract void processElement(StreamRecord<RowData> element) throws Exception;

  public void open() throws Exception {}

  public void finish() throws Exception {}

  public void close() throws Exception {}

  public final void collect(StreamRecord<RowData> element) {
    result = element.getValue();
  }

  /** Flink's functions ask it for the class loader. */
  public final RuntimeContext getRuntimeContext() {
    return new RuntimeUDFContext(
        new TaskInfoImpl("expression", 1, 0, 1, 0),
        GeneratedCalc.class.getClassLoader(),
        new ExecutionConfig(),
        Map.of(),
        Map.of(),
        UnregisteredMetricsGroup.createOperatorMetricGroup());
  }
}
