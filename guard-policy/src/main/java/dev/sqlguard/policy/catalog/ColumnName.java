package dev.sqlguard.policy.catalog;

import org.jspecify.annotations.Nullable;

/** A stored column, spelt as the database stores it. */
public record ColumnName(ObjectName table, String name) implements Comparable<ColumnName> {
    @Override
    public int compareTo(ColumnName other) {
        int order = table.compareTo(other.table);
        return order != 0 ? order : name.compareTo(other.name);
    }

    // Written out for speed, as in ObjectName.
    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof ColumnName other && name.equals(other.name) && table.equals(other.table);
    }

    @Override
    public int hashCode() {
        return 8191 * table.hashCode() + name.hashCode();
    }

    @Override
    public String toString() {
        return table + "." + name;
    }
}
