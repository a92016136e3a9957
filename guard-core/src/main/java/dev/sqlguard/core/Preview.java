package dev.sqlguard.core;

import dev.sqlguard.core.discovery.CatalogFailure;
import dev.sqlguard.policy.Code;
import dev.sqlguard.policy.Decision;
import dev.sqlguard.policy.Finding;
import java.util.List;
import java.util.Optional;

/**
 * How a database's own rules judge SQL for a caller. Only the catalog is read: nothing is run, held or recorded, and no
 * outside service is asked.
 *
 * @param resolved false when the catalog could not be had, so that the text alone was judged
 */
public record Preview(Decision decision, boolean resolved) {
    public static Preview of(Database database, Caller caller, String sql) {
        Optional<Database> seen =
                Databases.seenBy(List.of(database), caller).stream().findFirst();
        if (seen.isEmpty()) {
            return refusal(Code.NAME_UNKNOWN_DATABASE, "This caller may not use this database.");
        }
        return Databases.enter(seen.get(), caller)
                .map(entered -> judge(entered, caller, sql))
                .orElseGet(() -> refusal(Code.CALLER_NO_LOGIN, "This caller has no login for this database."));
    }

    private static Preview judge(Database database, Caller caller, String sql) {
        try {
            return new Preview(
                    database.policy()
                            .judge(
                                    sql,
                                    caller.principal(),
                                    () -> database.catalog()
                                            .current(database.limits().timeout(), new Cancellation()))
                            .decision(),
                    true);
        } catch (CatalogFailure failure) {
            return new Preview(database.policy().decide(sql), false);
        }
    }

    private static Preview refusal(Code code, String message) {
        return new Preview(new Decision.Deny(List.of(new Finding(code, 1, 1, message)), List.of()), true);
    }
}
