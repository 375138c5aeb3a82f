package io.hudijoin.row;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SpliceTest {
  @Test
  void givesTheBytesThatPackingTheValuesGives() {
    Random random = new Random(1);
    for (int trial = 0; trial < 2000; trial++) {
      List<List<Column>> parts = new ArrayList<>();
      List<Column> columns = RandomRows.columns(random, "of_none", 1);
      byte[][] rows = new byte[random.nextInt(4)][];
      Map<String, Object> values = new HashMap<>();
      for (int part = 0; part < 3; part++) {
        // Past 56 columns, the null bits take a second word.
        List<Column> own = RandomRows.columns(random, "p" + part + "_", random.nextInt(70));
        parts.add(own);
        own.stream().filter(any -> random.nextInt(4) > 0).forEach(columns::add);
        if (part < rows.length && random.nextInt(4) > 0) {
          Object[] row = RandomRows.values(random, own);
          rows[part] = new Rows(own).pack(row, random.nextBoolean());
          for (int i = 0; i < row.length; i++) {
            values.put(own.get(i).name(), row[i]);
          }
        }
      }
      Collections.shuffle(columns, random);
      Object[] wanted = columns.stream().map(Column::name).map(values::get).toArray();
      boolean delete = random.nextBoolean();

      assertThat(new Splice(columns, parts).of(rows, delete))
          .isEqualTo(new Rows(columns).pack(wanted, delete));
    }
  }
}
