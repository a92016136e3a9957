package dev.sqlguard.config;

import dev.sqlguard.core.Holds;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * How held writes are decided and announced.
 *
 * @param allowScripts whether the command approves with no terminal
 * @param elicitation whether a local MCP client may put the question to its user
 */
public record ApprovalSettings(
        Duration expires,
        boolean allowScripts,
        boolean elicitation,
        @Nullable Webhook webhook) {
    public static final ApprovalSettings DEFAULT = new ApprovalSettings(Holds.DEFAULT_EXPIRY, false, true, null);

    private static final Pattern MICROSOFT = Pattern.compile("(?i).*\\.(office|azure|powerplatform)\\.com");

    /** The form of a webhook's message. */
    public enum Format {
        SLACK,
        TEAMS
    }

    /** Where held writes are announced. Whoever has the URL can post there, so it is a secret. */
    public record Webhook(URI url, Format format) {
        @Override
        public String toString() {
            return "a webhook for " + format;
        }
    }

    static ApprovalSettings read(Map<String, Element> top) throws SettingsException {
        Map<String, Element> keys = ConfigFile.section(top, "approvals", Section.APPROVALS);
        Element expires = keys.get("expires");
        return new ApprovalSettings(
                expires == null ? DEFAULT.expires() : expires.setting().duration(),
                ConfigFile.flag(keys, "allow_scripts", DEFAULT.allowScripts()),
                ConfigFile.flag(keys, "elicitation", DEFAULT.elicitation()),
                webhook(keys.get("webhook"), keys.get("webhook_format")));
    }

    private static @Nullable Webhook webhook(@Nullable Element address, @Nullable Element format)
            throws SettingsException {
        if (address == null) {
            if (format != null) {
                throw format.wrong("this needs a webhook beside it.");
            }
            return null;
        }
        URI url = url(address.setting());
        Format usual = MICROSOFT.matcher(url.getHost()).matches() ? Format.TEAMS : Format.SLACK;
        return new Webhook(url, format == null ? usual : format.setting().choice(Format.class));
    }

    private static URI url(Setting setting) throws SettingsException {
        return Urls.parse(Setting.trimmed(setting.text()))
                .filter(Urls::isPrivate)
                .orElseThrow(() -> setting.wrong(
                        "expected an https URL, or an http one on this machine, with no user or password."));
    }
}
