package dev.sqlguard.config;

import dev.sqlguard.core.Permit;
import dev.sqlguard.core.signon.SignOn;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the {@code sign_on} section. */
final class SignOnSection {
    private SignOnSection() {}

    static SignOn read(Element section, @Nullable URI publicUrl) throws SettingsException {
        Map<String, Element> keys = section.entries(Section.SIGN_ON);
        String issuer = url(keys.get("issuer"));
        if (issuer == null) {
            throw section.wrong("single sign-on needs the issuer, exactly as its tokens spell it.");
        }
        String audience = text(keys, "audience", publicUrl == null ? "" : publicUrl + "/mcp");
        if (audience.isEmpty()) {
            throw section.wrong(
                    "single sign-on needs the audience that tokens for this server carry, or server.public_url.");
        }
        List<String> scopes = new ArrayList<>();
        for (Setting scope : items(keys, "scopes")) {
            if (!scope.text().matches("[ -~&&[^\"\\\\]]+")) {
                throw scope.wrong("a scope has only printable ASCII characters, and no quote or backslash.");
            }
            scopes.addAll(List.of(scope.text().split(" +", -1)));
        }
        Element callers = keys.get("callers");
        List<SignOn.Grant> grants = new ArrayList<>();
        for (Element entry : callers == null ? List.<Element>of() : callers.elements()) {
            grants.add(grant(entry));
        }
        if (grants.isEmpty()) {
            throw section.wrong(
                    "list who may call under 'callers', as in '- who: [group:support]'. Anyone else is refused.");
        }
        return new SignOn(
                issuer,
                audience,
                url(keys.get("jwks_url")),
                text(keys, "name_claim", "sub"),
                text(keys, "groups_claim", "groups"),
                scopes,
                grants,
                client(section, keys));
    }

    private static SignOn.@Nullable Client client(Element section, Map<String, Element> keys) throws SettingsException {
        String id = text(keys, "client_id", "");
        if (id.isEmpty() && keys.containsKey("client_secret")) {
            throw section.wrong("client_secret needs the client_id that it belongs to.");
        }
        return id.isEmpty() ? null : new SignOn.Client(id, text(keys, "client_secret", ""));
    }

    private static SignOn.Grant grant(Element entry) throws SettingsException {
        Map<String, Element> keys = entry.entries(Section.CALLER);
        List<String> who = items(keys, "who").stream()
                .map(item -> item.text().replaceFirst("(?i)^group:\\s*", "group:"))
                .toList();
        if (who.isEmpty()) {
            throw entry.wrong("this entry needs 'who': names, group:NAME or '*'.");
        }
        if (keys.containsKey("login") && keys.containsKey("login_claim")) {
            throw entry.wrong("give login or login_claim, not both.");
        }
        Map<String, String> databases = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Setting item : items(keys, "databases")) {
            String[] parts = item.text().split("\\s*=\\s*", 2);
            if (!ConfigFile.DATABASE_NAME.matcher(parts[0]).matches()
                    || item.text().endsWith("=")
                    || databases.put(parts[0], parts.length == 1 ? "" : parts[1]) != null) {
                throw item.wrong("expected NAME or NAME=LOGIN, once for each database.");
            }
        }
        if (databases.isEmpty() && keys.containsKey("databases")) {
            throw entry.wrong("list at least one database, or leave 'databases' out to allow them all.");
        }
        Element role = keys.get("role");

        Element loginClaim = keys.get("login_claim");
        return new SignOn.Grant(
                who,
                new Permit(
                        role == null ? Permit.Role.AGENT : role.setting().choice(Permit.Role.class),
                        text(keys, "login", ""),
                        databases,
                        ConfigFile.flag(keys, "read_only", false)),
                loginClaim == null ? null : loginClaim.setting().text());
    }

    private static @Nullable String url(@Nullable Element element) throws SettingsException {
        if (element == null) {
            return null;
        }
        String text = element.setting().text();
        try {
            if (SignOn.isSafeUrl(new URI(text).parseServerAuthority().toString())) {
                return text;
            }
        } catch (URISyntaxException e) {
            throw element.wrong("this is no valid URL.");
        }
        throw element.wrong("expected an https URL. Plain http is only for a provider on loopback.");
    }

    private static String text(Map<String, Element> keys, String key, String absent) throws SettingsException {
        Element element = keys.get(key);
        return element == null ? absent : element.setting().text();
    }

    private static List<Setting> items(Map<String, Element> keys, String key) throws SettingsException {
        Element element = keys.get(key);
        return element == null ? List.of() : element.items();
    }
}
