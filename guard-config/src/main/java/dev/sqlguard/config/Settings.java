package dev.sqlguard.config;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a person has set: the file, if one was named, with the environment laid over it.
 *
 * @param home the folder for state
 * @param shared what applies to a database that has no entry, such as the sample
 * @param databases the enabled ones, in the order of the file
 * @param disabled the names of the others
 */
public record Settings(
        Path home,
        Path auditLog,
        StoreSettings store,
        ServerSettings server,
        ServiceSettings services,
        LogLevel logLevel,
        Protection shared,
        PrivacySettings privacy,
        ApprovalSettings approvals,
        List<DatabaseSettings> databases,
        List<String> disabled,
        boolean configureConnection) {

    /** The name of a database that only the environment describes. */
    public static final String DEFAULT_NAME = "default";

    /** A configuration file of up to this size is read. */
    public static final int MAX_FILE_BYTES = 1 << 20;

    public Settings {
        databases = List.copyOf(databases);
        disabled = List.copyOf(disabled);
    }

    /**
     * Reads and checks every setting. It connects to nothing and creates nothing.
     *
     * @param named the file named on the command line, which wins over {@code SQLGUARD_CONFIG}
     */
    public static Settings load(Map<String, String> variables, @Nullable String named) throws SettingsException {
        Environment environment = new Environment(variables);
        Overrides overrides = new Overrides(environment);
        Path file = overrides.path(named == null ? environment.get(Variable.CONFIG) : new Setting(named, "--config"));
        ConfigFile config = file == null ? ConfigFile.ABSENT : ConfigFile.read(file, environment);
        ServerSettings server = ServerSettings.read(config.top(), file, environment);
        ServiceSettings services = ServiceSettings.read(config.top().get("services"));
        PrivacySettings privacy = PrivacySettings.read(config.top());
        ApprovalSettings approvals = ApprovalSettings.read(config.top());
        environment.refuseUnknown();

        Path home = Objects.requireNonNullElseGet(
                overrides.path(environment.get(Variable.HOME)),
                () -> environment.dataFolder(System.getProperty("os.name")).resolve("sqlguard"));
        Setting log = environment.get(Variable.LOG);
        Path folder = file == null ? home : file.resolveSibling(".").normalize();
        return new Settings(
                home,
                Objects.requireNonNullElse(
                        overrides.path(environment.get(Variable.AUDIT_DB_PATH)), home.resolve("audit.db")),
                new StoreSettings(
                        Objects.requireNonNullElse(
                                overrides.path(environment.get(Variable.APIKEYS_DB_PATH)), home.resolve("keys.db")),
                        StoreSettings.read(config.top().get("store"), folder, environment.userHome())),
                server,
                services,
                log == null ? LogLevel.WARN : log.choice(LogLevel.class),
                overrides.over(config.shared()),
                privacy,
                approvals,
                overrides.databases(config, folder),
                config.entries().stream()
                        .filter(entry -> !entry.enabled())
                        .map(ConfigFile.Entry::name)
                        .toList(),
                config.configureConnection());
    }

    public static boolean isDatabaseName(String name) {
        return ConfigFile.DATABASE_NAME.matcher(name).matches();
    }

    /** The enabled databases, for a command that needs at least one. */
    public List<DatabaseSettings> requireDatabases() throws SettingsException {
        if (databases.isEmpty()) {
            throw new SettingsException(
                    disabled.isEmpty()
                            ? "No database is set up. Set SQLGUARD_CONNECTION_STRING, or list one in the file that"
                                    + " --config names. To try the sample shop, run 'sqlguard demo'."
                            : "No database is enabled. Set 'enabled: true' for " + String.join(" or ", disabled) + ".");
        }
        return databases;
    }
}
