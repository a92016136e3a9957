package dev.sqlguard.policy;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

/** Work is counted in bytes allocated, which load cannot change. Comparing two names allocates an iterator. */
class LongBatchTest {
    private static final Policy POLICY = Policy.defaults(Dialect.TSQL);
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @Test
    void tenTimesTheWritesAreTenTimesTheWork() {
        workFor(10);

        assertThat(workFor(3000)).isLessThan(15 * workFor(300));
    }

    private static long workFor(int writes) {
        String batch = "DELETE FROM parts WHERE id = 1;\n".repeat(writes);
        long before = THREADS.getCurrentThreadAllocatedBytes();
        Verdict verdict = POLICY.decide(batch).verdict();
        long work = THREADS.getCurrentThreadAllocatedBytes() - before;
        assertThat(verdict).isEqualTo(Verdict.ALLOW);
        return work;
    }
}
