package dev.sqlguard.cli;

import dev.sqlguard.core.audit.AuditFailure;
import dev.sqlguard.core.audit.AuditLog;
import dev.sqlguard.core.audit.Call;
import dev.sqlguard.core.audit.Event;
import dev.sqlguard.core.audit.Outcome;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Tells the log how each call goes, under its audit id. The SQL stays in the audit log alone. */
record LoggedAudit(AuditLog audit) implements AuditLog {
    private static final Logger LOG = Logger.getLogger(LoggedAudit.class.getName());

    @Override
    public long record(Call call, Outcome outcome) throws AuditFailure {
        return record(call, outcome, () -> {});
    }

    @Override
    public long record(Call call, Outcome outcome, Runnable meanwhile) throws AuditFailure {
        long id = audit.record(call, outcome, meanwhile);
        LOG.fine(() -> "call " + id + ": " + call.tool() + " on " + call.database() + ", tables " + call.tables());
        log(id, outcome);
        return id;
    }

    @Override
    public long record(Event event) throws AuditFailure {
        long id = audit.record(event);
        LOG.info(() -> "event " + id + ": " + event.type());
        return id;
    }

    @Override
    public void append(long callId, Outcome outcome) throws AuditFailure {
        audit.append(callId, outcome);
        log(callId, outcome);
    }

    private static void log(long id, Outcome outcome) {
        boolean passing = !outcome.stage().isFinal();
        String summary = AuditText.summary(outcome);
        LOG.log(
                passing ? Level.FINER : Level.INFO,
                () -> "call " + id + ": " + outcome.stage().id() + " after "
                        + outcome.duration().toMillis() + " ms" + (summary.isEmpty() ? "" : ": " + summary));
    }
}
