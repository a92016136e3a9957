/** What the two recursive-descent parsers share: a place in the tokens, the bound on nesting, and the basic steps. */
@NullMarked
package dev.sqlguard.policy.descent;

import org.jspecify.annotations.NullMarked;
