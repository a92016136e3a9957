package dev.sqlguard.policy.catalog;

import org.jspecify.annotations.Nullable;

/** A schema object, spelt as the database stores it. SQLite's schema is {@code main}. */
public record ObjectName(String schema, String name) implements Comparable<ObjectName> {
    @Override
    public int compareTo(ObjectName other) {
        int order = schema.compareTo(other.schema);
        return order != 0 ? order : name.compareTo(other.name);
    }

    // Names are keys throughout, and a record's own equals and hashCode are slow under the quick compiler.
    @Override
    public boolean equals(@Nullable Object object) {
        return object instanceof ObjectName other && name.equals(other.name) && schema.equals(other.schema);
    }

    @Override
    public int hashCode() {
        return 31 * schema.hashCode() + name.hashCode();
    }

    @Override
    public String toString() {
        return schema + "." + name;
    }
}
