package org.apache.hudi.common.table.timeline;

import io.hudijoin.hudi.TimelineClock;
import org.apache.hudi.common.config.HoodieTimeGeneratorConfig;
import org.apache.hudi.storage.StorageConfiguration;

/**
 * Takes the place of Hudi's class of this name, which our libraries leave out. Hudi gets every
 * requested and completion time from here, and has no setting for another clock.
 */
public final class TimeGenerators {
  private TimeGenerators() {}

  public static TimeGenerator getTimeGenerator(
      HoodieTimeGeneratorConfig config, StorageConfiguration<?> storage) {
    return new SkewAdjustingTimeGenerator(config, storage) {
      @Override
      public long generateTime(boolean skipLocking) {
        return TimelineClock.next(super.generateTime(skipLocking));
      }
    };
  }
}
