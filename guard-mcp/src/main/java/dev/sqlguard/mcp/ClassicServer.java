package dev.sqlguard.mcp;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The tools in the protocol revisions that begin with {@code initialize}. It keeps no session. These revisions no longer
 * change, and the SDK's server for them is slow to load and sends exceptions' texts to the client. Thread-safe.
 */
final class ClassicServer {
    /** The newest first. */
    static final List<String> REVISIONS = List.of("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05");

    /** Many clients ask these of every server, whatever it declares. */
    private static final Map<String, Map<String, ?>> NOTHING = Map.of(
            "ping", Map.of(),
            "resources/list", Map.of("resources", List.of()),
            "resources/templates/list", Map.of("resourceTemplates", List.of()),
            "prompts/list", Map.of("prompts", List.of()),
            "completion/complete", Map.of("completion", Map.of("values", List.of())));

    private static final Set<String> LOG_LEVELS =
            Set.of("debug", "info", "notice", "warning", "error", "critical", "alert", "emergency");

    private final List<Tool> tools;
    private final String version;

    ClassicServer(Tools tools, String version) {
        this.tools = tools.all();
        this.version = version;
    }

    byte[] answer(Message request, Envelope envelope) {
        Object id = request.id();
        Map<?, ?> params = request.params();
        return switch (request.method()) {
            case "tools/call" -> call(id, params, envelope);
            case "tools/list" -> Rpc.result(id, result -> result.objects("tools", tools, ClassicServer::define));
            case "initialize" -> Rpc.result(id, result -> greet(result, params.get("protocolVersion")));
            // No log message is ever sent to a client, so there is no level to remember.
            case "logging/setLevel" ->
                params.get("level") instanceof String level && LOG_LEVELS.contains(level)
                        ? Rpc.result(id, result -> {})
                        : Rpc.error(id, Rpc.INVALID_PARAMS, "There is no such log level.");
            default -> {
                Map<String, ?> nothing = NOTHING.get(request.method());
                yield nothing == null
                        ? Rpc.error(id, Rpc.METHOD_NOT_FOUND, "Method not found")
                        : Rpc.result(id, result -> nothing.forEach(result::value));
            }
        };
    }

    private void greet(Fields result, @Nullable Object asked) {
        result.value("protocolVersion", asked != null && REVISIONS.contains(asked) ? asked : REVISIONS.get(0));
        result.object("capabilities", capabilities -> {
            capabilities.value("completions", Map.of());
            capabilities.value("logging", Map.of());
            capabilities.value("tools", Map.of("listChanged", false));
        });
        result.object("serverInfo", server -> {
            server.value("name", Tools.SERVER_NAME);
            server.value("version", version);
        });
        result.value("instructions", Tools.INSTRUCTIONS);
    }

    private static void define(Fields definition, Tool tool) {
        definition.value("name", tool.name());
        definition.value("title", tool.title());
        definition.value("description", tool.description());
        definition.value("inputSchema", tool.inputSchema());
        definition.object("annotations", annotations -> {
            annotations.value("readOnlyHint", tool.readOnly());
            annotations.value("destructiveHint", tool.destructive());
            annotations.value("idempotentHint", tool.readOnly());
            annotations.value("openWorldHint", false);
        });
    }

    private byte[] call(@Nullable Object id, Map<?, ?> params, Envelope envelope) {
        if (!(Objects.requireNonNullElse(params.get("arguments"), Map.of()) instanceof Map<?, ?> arguments)) {
            return Rpc.error(id, Rpc.INVALID_PARAMS, "The arguments must be an object.");
        }
        for (Tool tool : tools) {
            if (tool.name().equals(params.get("name"))) {
                Reply reply = envelope.call(tool, arguments);
                return Rpc.result(id, result -> {
                    result.objects("content", List.of(reply.text()), (block, text) -> {
                        block.value("type", "text");
                        block.value("text", text);
                    });
                    result.value("isError", reply.isError());
                });
            }
        }
        return Rpc.error(
                id,
                Rpc.INVALID_PARAMS,
                "Unknown tool. The tools are "
                        + String.join(", ", tools.stream().map(Tool::name).toList()) + ".");
    }
}
