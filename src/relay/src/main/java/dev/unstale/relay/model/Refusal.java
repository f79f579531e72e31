package dev.unstale.relay.model;

/** A row that could not be applied, and why. The error never holds the key or the value. */
public record Refusal(Row row, String error, boolean worthRetrying) {}
