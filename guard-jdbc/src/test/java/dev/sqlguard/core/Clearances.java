package dev.sqlguard.core;

import dev.sqlguard.core.masking.Privacy;
import dev.sqlguard.policy.Footprint;
import dev.sqlguard.policy.Plan;
import dev.sqlguard.policy.Resolution;
import java.util.List;

/** Clears hand-made plans with no parser in the way, which is how the engines' own layer is tested. */
public final class Clearances {
    private Clearances() {}

    public static Clearance of(Limits limits, Plan.Step... steps) {
        return of(
                limits,
                new Plan(List.of(steps), List.of(), false, Resolution.NONE, Footprint.NONE, Plan.SearchPath.ANY));
    }

    public static Clearance of(Limits limits, Plan plan) {
        return new Clearance(plan, limits, false, Privacy.defaults());
    }

    public static Clearance approved(Limits limits, Plan plan) {
        return new Clearance(plan, limits, true, Privacy.defaults());
    }
}
