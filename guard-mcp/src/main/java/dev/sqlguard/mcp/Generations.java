package dev.sqlguard.mcp;

import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** One set of tools in both protocol generations. A request is answered on the thread that asks. Thread-safe. */
public final class Generations {
    /** Those that begin with {@code initialize}, the newest first. */
    public static final List<String> CLASSIC_REVISIONS = ClassicServer.REVISIONS;

    public static final String MODERN_REVISION = "2026-07-28";

    private final Tools tools;
    private final String version;
    private final ClassicServer classic;
    private @Nullable ModernServer modern;

    /** A response of the newer generation, with its error's code if it is one. */
    @SuppressWarnings("ArrayRecordComponent") // It is only written out, and never compared.
    public record Response(byte[] body, OptionalInt error) {}

    public Generations(Tools tools, String version) {
        this.tools = tools;
        this.version = version;
        classic = new ClassicServer(tools, version);
    }

    public byte[] answerClassic(Message request, Envelope envelope) {
        return classic.answer(request, envelope);
    }

    public Response answerModern(Message request, Envelope envelope) {
        return modern().answer(request, envelope);
    }

    /** Built when first needed, since it loads the SDK. */
    private synchronized ModernServer modern() {
        modern = Objects.requireNonNullElseGet(modern, () -> new ModernServer(tools, version));
        return modern;
    }
}
