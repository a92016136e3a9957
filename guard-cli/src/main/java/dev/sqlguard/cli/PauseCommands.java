package dev.sqlguard.cli;

import dev.sqlguard.audit.Store;
import dev.sqlguard.config.SettingsException;
import dev.sqlguard.core.audit.AuditFailure;
import dev.sqlguard.core.audit.Event;
import dev.sqlguard.core.pause.Pause;
import dev.sqlguard.core.pause.PauseFailure;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** {@code pause} and {@code resume}, which take the same options and report alike. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
abstract class PauseCommands implements Callable<Integer> {
    @ParentCommand
    RootCommand root;

    @Option(
            names = "--caller",
            paramLabel = "NAME",
            description = "Only this caller: a key's owner, or a signed-on or local user.")
    @Nullable
    String caller;

    @Option(names = "--writes", description = "Only writes.")
    boolean writes;

    @Option(names = "--json", description = "Print one JSON object for each pause that is then in force.")
    boolean json;

    @Command(name = "pause", description = "The stop button: refuse calls, and cancel the running ones, until resume.")
    static final class Stop extends PauseCommands {
        @Override
        void change(Store store, Pause scope, State state) throws AuditFailure, PauseFailure {
            boolean added = store.pauses().pause(scope);
            report(store, state);
            // After the change, so that the stop button works while the log is broken.
            if (added) {
                Stores.record(store, Event.PAUSED, details(scope));
            }
        }
    }

    @Command(name = "resume", description = "Lift every pause, or only those that the options name.")
    static final class Resume extends PauseCommands {
        @Override
        void change(Store store, Pause scope, State state) throws AuditFailure, PauseFailure {
            store.checkWritable();
            for (Pause lifted : store.pauses().resume(scope)) {
                Stores.record(store, Event.RESUMED, details(lifted));
            }
            report(store, state);
        }
    }

    abstract void change(Store store, Pause scope, State state) throws AuditFailure, PauseFailure;

    @Override
    public Integer call() throws SettingsException, AuditFailure, PauseFailure {
        Pause scope = new Pause(caller == null ? "" : Names.of("--caller", caller), writes);
        State state = State.of(root.settings());
        try (Store store = Stores.locate(state)) {
            change(store, scope, state);
        }
        return Exit.DONE;
    }

    /** Names the store, because without {@code --config} a command acts on this machine's and not on the servers'. */
    final void report(Store store, State state) throws PauseFailure {
        Terminal terminal = root.terminal();
        List<Pause> pauses = store.pauses().current();
        if (json) {
            pauses.forEach(pause -> terminal.json(object -> object.writeStringProperty("caller", pause.caller())
                    .writeBooleanProperty("writes_only", pause.writesOnly())));
        } else {
            terminal.line(
                    pauses.isEmpty()
                            ? "Nothing is paused in " + state.keyPlace() + "."
                            : "Paused in " + state.keyPlace() + ": "
                                    + pauses.stream().map(Pause::describe).collect(Collectors.joining("; ")) + ".");
        }
    }

    private static Map<String, String> details(Pause pause) {
        return Map.of("caller", pause.caller(), "calls", pause.writesOnly() ? "writes" : "all");
    }
}
