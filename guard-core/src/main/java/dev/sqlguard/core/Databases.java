package dev.sqlguard.core;

import dev.sqlguard.core.masking.Privacy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The guarded databases, as each caller may know and use them. Immutable. */
final class Databases {
    private final List<Database> all;
    private final Map<String, String> versions;
    private final Map<String, String> readOnlyVersions;

    Databases(List<Database> databases, Privacy privacy) {
        all = List.copyOf(databases);
        versions = all.stream().collect(Collectors.toMap(Database::name, database -> database.rulesVersion(privacy)));
        readOnlyVersions = all.stream()
                .collect(Collectors.toMap(
                        Database::name, database -> database.readOnly().rulesVersion(privacy)));
    }

    List<Database> all() {
        return all;
    }

    static List<Database> seenBy(List<Database> all, Caller caller) {
        Credential credential = caller.credential();
        if (credential == null) {
            return all;
        }
        Permit permit = credential.permit();
        return all.stream()
                .filter(database -> permit.role() == Permit.Role.AGENT
                        && permit.loginAt(database.name()).isPresent())
                .map(database -> permit.readOnly() ? database.readOnly() : database)
                .toList();
    }

    String rulesVersion(Database database) {
        return (database.policy().readOnly() ? readOnlyVersions : versions).getOrDefault(database.name(), "");
    }

    /** The database, entered as the caller. A central caller with no login gets none, never the service's own. */
    static Optional<Database> enter(Database database, Caller caller) {
        Credential credential = caller.credential();
        if (credential == null) {
            return Optional.of(database);
        }
        return credential
                .permit()
                .loginAt(database.name())
                .flatMap(login -> database.logins().of(caller.name(), login))
                .map(database::as);
    }

    static Optional<Database> named(List<Database> among, @Nullable String name) {
        if (name == null || name.isBlank()) {
            return among.size() == 1 ? Optional.of(among.get(0)) : Optional.empty();
        }
        return among.stream()
                .filter(database -> database.name().equals(name))
                .findFirst()
                .or(() -> among.stream()
                        .filter(database -> database.name().equalsIgnoreCase(name.strip()))
                        .findFirst());
    }

    static String notFound(List<Database> among, @Nullable String name) {
        if (among.isEmpty()) {
            return "No database is enabled. Ask the administrator to set one up.";
        }
        return (name == null || name.isBlank() ? "There are several databases." : "There is no database of that name.")
                + " Set database to one of: "
                + among.stream().map(Database::name).collect(Collectors.joining(", ")) + ".";
    }
}
