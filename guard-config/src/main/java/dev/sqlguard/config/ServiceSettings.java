package dev.sqlguard.config;

import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The optional outside services. Each is absent unless the file has its section. */
public record ServiceSettings(
        @Nullable PolicyService policy,
        @Nullable Backstop presidio,
        @Nullable Backstop ollama) {
    public static final ServiceSettings NONE = new ServiceSettings(null, null, null);

    /** The decision point. In {@code tool}, {@code {database}} stands for a database's name. */
    public record PolicyService(URI url, String tool, Duration timeout, boolean columns, boolean tokenOptional) {}

    /** A finder of names. Its {@code choice} is Presidio's language or Ollama's model. */
    public record Backstop(URI url, String choice, Duration timeout, boolean allowRemote) {}

    static ServiceSettings read(@Nullable Element section) throws SettingsException {
        Map<String, Element> keys = section == null ? Map.of() : section.entries(Section.SERVICES);
        Element policy = keys.get("policy");
        Element presidio = keys.get("presidio");
        Element ollama = keys.get("ollama");
        return new ServiceSettings(
                policy == null ? null : policy(policy),
                presidio == null ? null : presidio(presidio),
                ollama == null ? null : ollama(ollama));
    }

    private static PolicyService policy(Element section) throws SettingsException {
        Map<String, Element> keys = section.entries(Section.POLICY);
        URI url = url(section, keys);
        if (!ConfigFile.flag(keys, "allow_http", false) && !Urls.isPrivate(url)) {
            throw section.wrong(
                    "callers' tokens would cross the network unencrypted. Use https, or set allow_http: true.");
        }
        return new PolicyService(
                url,
                text(section, keys, "tool"),
                timeout(keys, 5),
                ConfigFile.flag(keys, "columns", true),
                ConfigFile.flag(keys, "token_optional", false));
    }

    private static Backstop presidio(Element section) throws SettingsException {
        Map<String, Element> keys = section.entries(Section.PRESIDIO);
        String language = keys.containsKey("language") ? text(section, keys, "language") : "en";
        return backstop(section, keys, language.toLowerCase(Locale.ROOT), 10);
    }

    private static Backstop ollama(Element section) throws SettingsException {
        Map<String, Element> keys = section.entries(Section.OLLAMA);
        String model = text(section, keys, "model");
        if (model.matches("(?i).*[:-]cloud") && !ConfigFile.flag(keys, "allow_remote", false)) {
            throw section.wrong("Ollama runs a cloud model elsewhere, and it would get unmasked text. Choose a local"
                    + " model, or set allow_remote: true.");
        }
        return backstop(section, keys, model, 30);
    }

    private static Backstop backstop(Element section, Map<String, Element> keys, String choice, int seconds)
            throws SettingsException {
        URI url = url(section, keys);
        if (!ConfigFile.flag(keys, "allow_remote", false) && !Urls.isLoopback(url)) {
            throw section.wrong("this service sees unmasked text, so its host must be localhost, 127.0.0.1 or [::1]."
                    + " To use another, set allow_remote: true.");
        }
        return new Backstop(url, choice, timeout(keys, seconds), ConfigFile.flag(keys, "allow_remote", false));
    }

    private static URI url(Element section, Map<String, Element> keys) throws SettingsException {
        return Urls.parse(text(section, keys, "url"))
                .filter(url -> url.getRawQuery() == null && url.getRawFragment() == null)
                .orElseThrow(() -> section.wrong("expected a url such as http://127.0.0.1:3000, with no user, password,"
                        + " query or fragment, and no underscore in its host."));
    }

    private static String text(Element section, Map<String, Element> keys, String key) throws SettingsException {
        Element value = keys.get(key);
        String text = value == null ? "" : Setting.trimmed(value.setting().text());
        if (text.isEmpty()) {
            throw section.wrong("this service needs a " + key + ".");
        }
        return text;
    }

    private static Duration timeout(Map<String, Element> keys, int seconds) throws SettingsException {
        Element timeout = keys.get("timeout");
        return timeout == null ? Duration.ofSeconds(seconds) : timeout.setting().duration();
    }
}
