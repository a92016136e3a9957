package dev.sqlguard.audit;

import dev.sqlguard.core.approval.ApprovalFailure;
import dev.sqlguard.core.approval.ApprovalStore;
import dev.sqlguard.core.audit.AuditFailure;
import dev.sqlguard.core.audit.AuditHistory;
import dev.sqlguard.core.audit.AuditLog;
import dev.sqlguard.core.key.KeyFailure;
import dev.sqlguard.core.key.KeyStore;
import dev.sqlguard.core.key.SessionStore;
import dev.sqlguard.core.pause.PauseFailure;
import dev.sqlguard.core.pause.PauseStore;
import java.util.Optional;

/**
 * Where the audit log, keys, pauses and approvals are kept. Each part is opened, and made if it is not there, when it is
 * first asked for, so that the stop button works while the log is broken. Thread-safe.
 */
public interface Store extends AutoCloseable {
    AuditLog audit() throws AuditFailure;

    KeyStore keys() throws KeyFailure;

    SessionStore sessions() throws KeyFailure;

    PauseStore pauses() throws PauseFailure;

    ApprovalStore approvals() throws ApprovalFailure;

    /** A key for one purpose, derived from the secret that seals the log. It tells nothing of that secret. */
    byte[] derivedKey(String purpose) throws AuditFailure;

    /** Proves that a record could be stored now, and adds none. */
    void checkWritable() throws AuditFailure;

    /** A reader on a connection of its own, which the caller closes. Empty when there is no log yet: none is made. */
    Optional<AuditReader> reader() throws AuditFailure;

    /** Opens nothing until it is used. */
    Evidence evidence();

    /** Opens nothing until it is used, and makes no log. */
    AuditHistory history();

    @Override
    void close();
}
