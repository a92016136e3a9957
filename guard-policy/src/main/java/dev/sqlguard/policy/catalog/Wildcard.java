package dev.sqlguard.policy.catalog;

/** Text in which {@code *} matches anything. Matching never backtracks. */
public final class Wildcard {
    private final String[] pieces;

    public Wildcard(String pattern) {
        pieces = pattern.split("\\*+", -1);
    }

    public boolean matches(String text) {
        if (pieces.length == 1) {
            return text.equals(pieces[0]);
        }
        String last = pieces[pieces.length - 1];
        int from = text.startsWith(pieces[0]) ? pieces[0].length() : -1;
        for (int i = 1; i < pieces.length - 1 && from >= 0; i++) {
            int at = text.indexOf(pieces[i], from);
            from = at < 0 ? -1 : at + pieces[i].length();
        }
        return from >= 0 && text.endsWith(last) && text.length() - last.length() >= from;
    }
}
