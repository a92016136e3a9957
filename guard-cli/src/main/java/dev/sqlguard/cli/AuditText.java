package dev.sqlguard.cli;

import dev.sqlguard.core.Credential;
import dev.sqlguard.core.audit.AuditEntry;
import dev.sqlguard.core.audit.Call;
import dev.sqlguard.core.audit.Outcome;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.core.JsonGenerator;

/** Audit entries for people and for scripts. */
final class AuditText {
    static final List<String> COLUMNS = List.of("id", "time", "caller", "database", "status", "outcome", "sql");

    private static final int SQL_SHOWN = 100;

    private AuditText() {}

    static List<String> row(AuditEntry entry) {
        return List.of(
                String.valueOf(entry.id()),
                entry.call().time().truncatedTo(ChronoUnit.SECONDS).toString(),
                entry.call().caller().name(),
                entry.call().database(),
                entry.outcome().statusAt(Instant.now()),
                summary(entry.outcome()),
                shortened(asked(entry.call())));
    }

    static String summary(Outcome outcome) {
        List<String> parts = new ArrayList<>(outcome.codes());
        if (!outcome.error().isEmpty()) {
            parts.add(outcome.error());
        }
        if (outcome.rowsReturned() > 0) {
            parts.add(outcome.rowsReturned() + " returned");
        }
        if (outcome.rowsChanged() > 0) {
            parts.add(outcome.rowsChanged() + (outcome.stage() == Outcome.Stage.OK ? " changed" : " to change"));
        }
        return String.join(", ", parts);
    }

    static void write(JsonGenerator json, AuditEntry entry) {
        Call call = entry.call();
        Outcome outcome = entry.outcome();
        json.writeNumberProperty("id", entry.id())
                .writeStringProperty("time", call.time().toString())
                .writeStringProperty("caller", call.caller().name())
                .writeStringProperty("client", call.caller().client())
                .writeStringProperty("tool", call.tool())
                .writeStringProperty("database", call.database())
                .writeStringProperty("login", call.login())
                .writeStringProperty("sql", call.sql())
                .writeStringProperty("reason", call.reason())
                .writeStringProperty("verdict", call.verdict().id())
                .writeStringProperty("rules_version", call.rulesVersion())
                .writeStringProperty("status", outcome.statusAt(Instant.now()))
                .writeStringProperty("error", outcome.error())
                .writeNumberProperty("rows_returned", outcome.rowsReturned())
                .writeNumberProperty("rows_changed", outcome.rowsChanged())
                .writeNumberProperty("duration_ms", outcome.duration().toMillis());
        Credential credential = call.caller().credential();
        if (credential != null) {
            json.writeStringProperty("subject", credential.subject())
                    .writeStringProperty("address", credential.address());
        }
        if (!outcome.masked().isEmpty()) {
            json.writeObjectPropertyStart("masked");
            outcome.masked().forEach(json::writeNumberProperty);
            json.writeEndObject();
        }
        if (!outcome.approvalId().isEmpty()) {
            json.writeStringProperty("approval_id", outcome.approvalId());
        }
        if (!outcome.changes().isEmpty()) {
            Terminal.counts(json, "changes", outcome.changes());
        }
        if (!outcome.findings().isEmpty()) {
            json.writeArrayPropertyStart("findings");
            outcome.findings()
                    .forEach(finding -> json.writeStartObject()
                            .writeStringProperty("code", finding.code())
                            .writeNumberProperty("line", finding.line())
                            .writeNumberProperty("column", finding.column())
                            .writeStringProperty("message", finding.message())
                            .writeEndObject());
            json.writeEndArray();
        }
        Terminal.strings(json, "codes", outcome.codes());
        Terminal.strings(json, "tables", call.tables());
    }

    static String asked(Call call) {
        return call.tool().equals("execute_sql") ? call.sql() : call.tool() + " " + call.sql();
    }

    /** Line ends are kept, as escapes: without them a comment would seem to swallow the statement after it. */
    static String shortened(String text) {
        String sql = text.strip().replaceAll("[ \\t]+", " ");
        int hidden = sql.codePointCount(0, sql.length()) - SQL_SHOWN;
        return hidden <= 0 ? sql : sql.substring(0, sql.offsetByCodePoints(0, SQL_SHOWN)) + "... (+" + hidden + ")";
    }
}
