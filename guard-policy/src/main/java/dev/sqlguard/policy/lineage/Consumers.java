package dev.sqlguard.policy.lineage;

/** A graph's edges turned round: for each value, by its id, the ids of those that are made from it. */
final class Consumers {
    private final int[] starts;
    private final int[] ids;

    Consumers(Graph graph) {
        starts = new int[graph.size() + 1];
        for (int id = 0; id < graph.size(); id++) {
            Value value = graph.values.get(id);
            for (int i = 0; i < value.inputCount; i++) {
                starts[value.inputs[i].id]++;
            }
        }
        for (int id = 1; id < starts.length; id++) {
            starts[id] += starts[id - 1];
        }
        // Each entry is now where its run ends, and comes down to where it starts as the run is filled.
        ids = new int[starts[graph.size()]];
        for (int id = graph.size() - 1; id >= 0; id--) {
            Value value = graph.values.get(id);
            for (int i = 0; i < value.inputCount; i++) {
                ids[--starts[value.inputs[i].id]] = id;
            }
        }
    }

    int count(int id) {
        return starts[id + 1] - starts[id];
    }

    int get(int id, int index) {
        return ids[starts[id] + index];
    }
}
