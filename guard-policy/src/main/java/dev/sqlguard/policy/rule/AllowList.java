package dev.sqlguard.policy.rule;

import dev.sqlguard.policy.catalog.Lookup;
import dev.sqlguard.policy.catalog.Memo;
import dev.sqlguard.policy.catalog.ObjectName;
import dev.sqlguard.policy.catalog.SchemaObject;
import dev.sqlguard.policy.catalog.TypedName;
import dev.sqlguard.policy.syntax.Identifier;
import dev.sqlguard.policy.syntax.Name;
import java.util.List;
import java.util.Optional;

/** Matches names against one allow-list. Case is ignored unless the database tells the two names apart. */
final class AllowList {
    private static final Memo<Name> PARSED =
            new Memo<>(1 << 18, entry -> TypedName.parse(entry).orElseThrow());

    private final List<String> entries;
    private final Lookup.Space space;
    private final Lookup lookup;

    AllowList(List<String> entries, Lookup.Space space, Lookup lookup) {
        this.entries = entries;
        this.space = space;
        this.lookup = lookup;
    }

    /** Only {@code schema.name} can match: a bare name depends on the caller, and a longer one leaves the database. */
    boolean holds(Name name) {
        return name.parts().size() == 2 && entries.stream().map(PARSED::get).anyMatch(entry -> matches(entry, name));
    }

    boolean holds(ObjectName stored) {
        return holds(
                new Name(List.of(new Identifier(stored.schema(), true, 0), new Identifier(stored.name(), true, 0))));
    }

    private boolean matches(Name entry, Name name) {
        for (int part = 0; part < 2; part++) {
            Identifier listed = entry.parts().get(part);
            String key = lookup.key(name.parts().get(part));
            if (!key.equals(lookup.key(listed)) && !key.equals(lookup.key(listed.text()))) {
                return false;
            }
        }
        Optional<ObjectName> meant = lookup.typed(entry, space).map(SchemaObject::name);
        return meant.isEmpty() || meant.equals(lookup.find(name, space).map(SchemaObject::name));
    }

    /** The next step for a name that is not on the list. */
    String advice(Name name, String setting) {
        boolean unqualified = name.parts().size() != 2
                && entries.stream()
                        .map(PARSED::get)
                        .anyMatch(entry ->
                                entry.last().text().equalsIgnoreCase(name.last().text()));
        return unqualified
                ? "Write it as schema.name, with no database or server part."
                : "Ask the administrator to add it to " + setting + ", as schema.name.";
    }
}
