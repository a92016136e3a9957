package dev.sqlguard.core.masking;

import dev.sqlguard.core.result.OutputCollector;
import dev.sqlguard.policy.Masking;
import dev.sqlguard.policy.protection.Mask;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Masks what one plan returns as it is read, and so before anything is measured or cut. Not thread-safe. */
public final class OutputMasker {
    /** A longer value is not read whole, so it has no hash and no last characters. */
    private static final int LONGEST_WHOLE = 1 << 16;

    private static final String WITHHELD = "[masked]";

    private final Privacy privacy;
    private final Masking masking;
    private final TextMasker texts;
    private final Map<String, Long> counts = new TreeMap<>();
    private int step = -1;
    private int results;

    public OutputMasker(Privacy privacy, Masking masking) {
        this.privacy = privacy;
        this.masking = masking;
        this.texts = new TextMasker(privacy, masking.masks());
    }

    /** Called before each step of the plan, the first too. */
    public void nextStep() {
        step++;
        results = 0;
    }

    /** Starts the current step's next result. */
    public Columns result(List<String> labels) {
        int current = Math.max(step, 0);
        int index = results++;
        return new Columns(masking.forResult(current, index, labels), masking.unmasked(current, index, labels));
    }

    public String message(String text) {
        if (masking.hidesMessage(text)) {
            count(Mask.GENERAL);
            return WITHHELD;
        }
        return texts.mask(text, text.length(), this::count);
    }

    /** How many values were hidden, by label, in alphabetical order. */
    public Map<String, Long> counts() {
        return Collections.unmodifiableMap(new TreeMap<>(counts));
    }

    private void count(String label) {
        counts.merge(label, 1L, Long::sum);
    }

    /** Whether a reader that was asked for {@code enough} may have stopped early. Some count bytes, some characters. */
    private static boolean mayBePartial(String text, int enough) {
        return text.length() > enough
                || (text.length() > enough / 3 && text.getBytes(StandardCharsets.UTF_8).length > enough);
    }

    /** The masks of one result. */
    public final class Columns {
        private final List<@Nullable Mask> masks;
        private final List<Boolean> unmasked;
        private final List<String> hidden = new ArrayList<>();
        private final Consumer<String> hide = hidden::add;
        private boolean cut;

        private Columns(List<@Nullable Mask> masks, List<Boolean> unmasked) {
            this.masks = masks;
            this.unmasked = unmasked;
        }

        /** Reads one cell as it may be shown. A row starts at column 0. */
        public <E extends Exception> @Nullable Object cell(OutputCollector.Row<E> row, int column, int enough)
                throws E {
            if (column == 0) {
                hidden.clear();
                cut = false;
            }
            Mask mask = masks.get(column);
            if (mask != null) {
                return hide(mask, row.cell(column, mask.strategy() == Mask.Strategy.MASK ? 1 : LONGEST_WHOLE));
            }
            if (unmasked.get(column) || !row.isText(column)) {
                return row.cell(column, enough);
            }
            int asked = (int) Math.min(enough + 3L * TextMasker.MARGIN, Integer.MAX_VALUE);
            Object cell = row.cell(column, asked);
            return cell instanceof String text ? search(text, mayBePartial(text, asked)) : cell;
        }

        /** Whether the row just read has a cell of which only the start was read. */
        public boolean wasCut() {
            return cut;
        }

        /** Counts what was hidden in the row just read. */
        public void shown() {
            for (String label : hidden) {
                count(label);
            }
        }

        private @Nullable String hide(Mask mask, @Nullable Object cell) {
            if (cell == null && !mask.hidesNull()) {
                return null;
            }
            hidden.add(mask.label());
            try {
                return cell == null || mayBePartial(cell.toString(), LONGEST_WHOLE)
                        ? mask.placeholder()
                        : privacy.hasher().shown(mask, cell.toString());
            } catch (RuntimeException fault) {
                return mask.placeholder();
            }
        }

        private String search(String text, boolean partial) {
            cut |= partial;
            try {
                return texts.mask(text, text.length() - (partial ? TextMasker.MARGIN : 0), hide);
            } catch (RuntimeException | StackOverflowError fault) {
                hidden.add(Mask.GENERAL);
                return WITHHELD;
            }
        }
    }
}
