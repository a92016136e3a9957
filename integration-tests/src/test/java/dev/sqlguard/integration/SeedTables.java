package dev.sqlguard.integration;

import dev.sqlguard.policy.catalog.Catalog;
import dev.sqlguard.policy.catalog.ObjectKind;
import dev.sqlguard.policy.catalog.ObjectName;
import dev.sqlguard.policy.catalog.SchemaObject;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tables that the seeds name, with a column that is masked, so that lineage is followed too. */
final class SeedTables implements Catalog {
    private final List<SchemaObject> objects = Stream.of("items", "orders", "vault", "people", "recent")
            .map(name -> new SchemaObject(
                    new ObjectName("dbo", name),
                    name.equals("recent") ? ObjectKind.VIEW : ObjectKind.TABLE,
                    SchemaObject.Origin.USER,
                    true,
                    Stream.of("id", "n", "note", "email")
                            .map(column -> new SchemaObject.Column(column, false, true))
                            .toList(),
                    name.equals("recent") ? "SELECT * FROM people" : null,
                    List.of(),
                    List.of()))
            .toList();

    @Override
    public String database() {
        return "shop";
    }

    @Override
    public List<String> searchPath() {
        return List.of("dbo");
    }

    @Override
    public boolean caseSensitive() {
        return false;
    }

    @Override
    public Map<String, List<SchemaObject>> find(Set<String> names) {
        return objects.stream()
                .filter(object -> names.contains(object.name().name()))
                .collect(Collectors.groupingBy(object -> object.name().name()));
    }

    @Override
    public List<ObjectName> usableTables() {
        return objects.stream().map(SchemaObject::name).toList();
    }
}
