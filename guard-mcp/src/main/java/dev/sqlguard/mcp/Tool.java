package dev.sqlguard.mcp;

import dev.sqlguard.core.Answer;
import dev.sqlguard.core.Caller;
import dev.sqlguard.core.Cancellation;
import dev.sqlguard.core.Guard;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One tool, whatever the protocol generation. */
record Tool(
        Guard guard,
        String name,
        String title,
        String description,
        Impact impact,
        List<Parameter> parameters,
        Handler handler) {
    /** The most that a call can do. Clients choose from it when to ask the person. */
    enum Impact {
        READS,
        ADDS,
        CHANGES
    }

    interface Handler {
        Reply call(Arguments arguments, Caller caller, Cancellation cancellation);
    }

    boolean readOnly() {
        return impact == Impact.READS;
    }

    boolean destructive() {
        return impact == Impact.CHANGES;
    }

    Map<String, Object> inputSchema() {
        Map<String, Object> properties = new LinkedHashMap<>();
        parameters.forEach(parameter -> properties.put(parameter.name(), parameter.schema()));
        List<String> required = parameters.stream()
                .filter(Parameter::required)
                .map(Parameter::name)
                .toList();
        Map<String, Object> schema = new LinkedHashMap<>();
        schema.put("type", "object");
        schema.put("properties", properties);
        if (!required.isEmpty()) {
            schema.put("required", required);
        }
        schema.put("additionalProperties", false);
        return schema;
    }

    /** Never throws, so that no exception's text can reach the client. */
    Reply call(Map<?, ?> arguments, Caller caller, Cancellation cancellation) {
        try {
            return handler.call(new Arguments(parameters, arguments), caller, cancellation);
        } catch (BadArguments e) {
            List<String> names =
                    arguments.keySet().stream().map(String::valueOf).toList();
            Answer<Void> answer = guard.refuseArguments(caller, name, names, e.getMessage() + " Nothing ran.");
            return Reply.of(answer, AnswerJson.refusal(answer));
        } catch (RuntimeException | VirtualMachineError | LinkageError e) {
            Bugs.log(name, e);
            return new Reply(
                    AnswerJson.error("SQL Guard failed inside; its log says where. Check whether a write took effect"
                            + " before repeating it."),
                    true,
                    null);
        }
    }
}
