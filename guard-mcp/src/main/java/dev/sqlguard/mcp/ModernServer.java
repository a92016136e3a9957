package dev.sqlguard.mcp;

import dev.sqlguard.core.Caller;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import io.modelcontextprotocol.modern.JsonRpc;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.server.McpAsyncResponse;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpRequestManager;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpTransportResponse;
import io.modelcontextprotocol.modern.server.feature.McpAsyncTool;
import io.modelcontextprotocol.modern.server.feature.McpAsyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import tools.jackson.databind.json.JsonMapper;

/** The tools in protocol revision 2026-07-28, where each request names its own version and client. Thread-safe. */
final class ModernServer {
    private static final String QUESTION = "approval";
    private static final String ENVELOPE = Envelope.class.getName();
    private static final JsonMapper JSON = new JsonMapper();

    private final McpRequestManager sdk;

    ModernServer(Tools tools, String version) {
        McpJsonMapper json = new JacksonMcpJsonMapper(JSON);
        Repository repository =
                new Repository(tools.all().stream().map(ModernServer::adapt).toList());
        sdk = McpServer.builder()
                .serverInfo(McpSchema.Implementation.builder(Tools.SERVER_NAME, version)
                        .build())
                .instructions(Tools.INSTRUCTIONS)
                .jsonMapper(json)
                .feature(ToolsFeature.ofAsync(repository, json, new NoValidator(), 0, McpSchema.CacheScope.PRIVATE))
                .build();
    }

    /** The SDK does its work on the thread that subscribes, which is this one. */
    Generations.Response answer(Message request, Envelope envelope) {
        McpTransportResponse response = sdk.handle(
                        McpTransportContext.create(Map.of(ENVELOPE, envelope)),
                        new JsonRpc.JSONRPCRequest(
                                request.method(), Objects.requireNonNull(request.id()), request.params()))
                .block();
        if (response instanceof McpTransportResponse.Result result) {
            return new Generations.Response(JSON.writeValueAsBytes(result.response()), OptionalInt.empty());
        }
        if (response instanceof McpTransportResponse.Error error) {
            return new Generations.Response(
                    JSON.writeValueAsBytes(error.response()),
                    OptionalInt.of(error.response().error().code()));
        }
        throw new IllegalStateException("No feature that streams is installed");
    }

    private static McpAsyncTool adapt(Tool tool) {
        McpSchema.Tool definition = McpSchema.Tool.builder(tool.name(), tool.inputSchema())
                .title(tool.title())
                .description(tool.description())
                .annotations(new McpSchema.ToolAnnotations(
                        null, tool.readOnly(), tool.destructive(), tool.readOnly(), false))
                .build();
        return McpAsyncTool.of(
                definition,
                (context, request) -> Mono.fromSupplier(() -> McpAsyncResponse.result(call(tool, context, request))));
    }

    private static McpSchema.CallToolOutcome call(
            Tool tool, McpRequestContext context, McpSchema.CallToolRequest request) {
        Envelope envelope = (Envelope) context.transportContext().get(ENVELOPE);
        McpSchema.Implementation named = context.clientInfo();
        Caller caller = named == null
                ? envelope.caller()
                : envelope.caller().withClient(Envelope.client(named.name(), named.version()));
        Round round = new Round(context.clientCapabilities().supportsElicitationForm(), response(request));
        Reply reply = new Envelope(caller, envelope.cancellation(), envelope.round() == null ? null : round)
                .call(tool, Objects.requireNonNullElse(request.arguments(), Map.of()));
        Round.Question question = round.question().orElse(null);
        if (question != null) {
            return McpSchema.InputRequiredResult.builder()
                    .elicit(
                            QUESTION,
                            McpSchema.ElicitFormRequest.builder(question.message(), question.schema())
                                    .build())
                    .requestState(question.approvalId())
                    .build();
        }
        return McpSchema.CallToolResult.builder()
                .addContent(McpSchema.TextContent.builder(reply.text()).build())
                .isError(reply.isError())
                .build();
    }

    /** The SDK has checked its seal on the state, so a response counts only for a request that was really shown. */
    private static Round.@Nullable Response response(McpSchema.CallToolRequest request) {
        Map<String, Object> responses = request.inputResponses();
        return request.requestState() == null
                ? null
                : new Round.Response(request.requestState(), responses == null ? null : responses.get(QUESTION));
    }

    private record Repository(List<McpAsyncTool> tools) implements McpAsyncToolRepository {
        @Override
        public Mono<ToolsPage> list(McpRequestContext context, @Nullable String cursor) {
            return Mono.just(
                    ToolsPage.of(tools.stream().map(McpAsyncTool::definition).toList()));
        }

        @Override
        public Mono<McpAsyncTool> find(McpRequestContext context, String name) {
            return Mono.justOrEmpty(tools.stream()
                    .filter(tool -> tool.definition().name().equals(name))
                    .findFirst());
        }
    }
}
