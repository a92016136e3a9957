package dev.sqlguard.policy.descent;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** Sets of keywords. */
public final class Words {
    private Words() {}

    /** The words of a list that has spaces or line breaks between them. Callers must not change the set. */
    public static Set<String> of(String words) {
        // Most look-ups miss. HashSet settles those by hash, where Set.of divides and then compares strings.
        Set<String> set = new HashSet<>(Arrays.asList(words.replace('\n', ' ').split(" ", -1)));
        set.remove("");
        return set;
    }
}
