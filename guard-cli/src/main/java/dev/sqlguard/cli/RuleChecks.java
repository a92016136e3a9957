package dev.sqlguard.cli;

import dev.sqlguard.core.Database;
import dev.sqlguard.core.discovery.CatalogFailure;
import dev.sqlguard.core.discovery.CatalogSource;
import dev.sqlguard.core.discovery.UnmatchedRules;
import dev.sqlguard.core.health.Check;
import dev.sqlguard.policy.Policy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.logging.Logger;

/** Reports access rules and masks that name nothing in their database. */
final class RuleChecks {
    private static final String NAME = "access and masks";

    private RuleChecks() {}

    /** Empty when the database has no such rules. */
    static Optional<Check> run(Policy policy, CatalogSource catalog) {
        if (!UnmatchedRules.hasRules(policy.protection())) {
            return Optional.empty();
        }
        try {
            List<String> missing = UnmatchedRules.in(policy, catalog);
            return Optional.of(
                    missing.isEmpty()
                            ? new Check(NAME, Check.Grade.PASS, "Every name matches something.", "")
                            : new Check(
                                    NAME,
                                    Check.Grade.FAIL,
                                    "No table or column matches: " + String.join(", ", missing) + ".",
                                    "Correct or remove each name, or grant the login the right to see it."));
        } catch (CatalogFailure e) {
            return Optional.of(new Check(
                    NAME,
                    Check.Grade.FAIL,
                    "The names could not be checked. " + e.failure().getMessage(),
                    "Run doctor again when the catalog can be read."));
        }
    }

    /** Logs the failures from threads of their own, so that a database that is down holds nothing up. */
    static List<Thread> start(List<Database> databases) {
        List<Thread> threads = new ArrayList<>();
        for (Database database : databases) {
            if (UnmatchedRules.hasRules(database.policy().protection())) {
                Thread thread = Chore.threads("rule-check").newThread(() -> report(database));
                thread.start();
                threads.add(thread);
            }
        }
        return threads;
    }

    /** Gives the checks a moment to end, or a short command would never tell of a typo. */
    static void finish(List<Thread> threads) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
        try {
            for (Thread thread : threads) {
                TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void report(Database database) {
        run(database.policy(), database.catalog())
                .filter(check -> check.grade() == Check.Grade.FAIL)
                .ifPresent(check -> Logger.getLogger(RuleChecks.class.getName())
                        .warning(database.name() + ", " + NAME + ": " + check.detail()));
    }
}
