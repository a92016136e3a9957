package dev.sqlguard.core;

import dev.sqlguard.core.discovery.CatalogSource;
import dev.sqlguard.core.masking.Privacy;
import dev.sqlguard.core.service.RemoteAccess;
import dev.sqlguard.core.service.Services;
import dev.sqlguard.policy.Policy;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.TreeSet;

/**
 * One guarded database. An agent learns only its name, engine and mode.
 *
 * @param executor with the catalog, the way in for local callers
 * @param logins the ways in for callers of the central service
 */
public record Database(
        String name,
        Policy policy,
        Limits limits,
        Executor executor,
        CatalogSource catalog,
        Logins logins,
        Services services) {
    private static final int VERSION_BYTES = 6;

    /** A database with no outside services. */
    public Database(
            String name, Policy policy, Limits limits, Executor executor, CatalogSource catalog, Logins logins) {
        this(name, policy, limits, executor, catalog, logins, Services.NONE);
    }

    /** A database for local callers only. */
    public Database(String name, Policy policy, Limits limits, Executor executor, CatalogSource catalog) {
        this(name, policy, limits, executor, catalog, Logins.NONE);
    }

    Database readOnly() {
        return new Database(name, policy.withReadOnly(true), limits, executor, catalog, logins, services);
    }

    Database as(Logins.Login login) {
        return new Database(name, policy, limits, login.executor(), login.catalog(), Logins.NONE, services);
    }

    /** As a policy service lets one call see it. */
    Database under(RemoteAccess.Call remote, CatalogSource narrowed) {
        return new Database(name, remote.restricting(policy), limits, executor, narrowed, logins, services);
    }

    /** A fingerprint of the rules, limits and privacy settings, which changes whenever they do. */
    String rulesVersion(Privacy privacy) {
        String rules =
                policy + " " + limits + " " + new TreeSet<>(privacy.patterns().kinds()) + " " + privacy.keepLiterals();
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(rules.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(digest, 0, VERSION_BYTES);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
