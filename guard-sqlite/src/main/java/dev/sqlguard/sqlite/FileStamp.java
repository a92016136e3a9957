package dev.sqlguard.sqlite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What shows that a file has been removed, replaced or written to, which an open connection may not notice.
 *
 * @param key absent on Windows, where an open file cannot be removed or replaced
 * @param modified absent when the file is missing
 */
record FileStamp(@Nullable Object key, @Nullable FileTime modified, long size) {
    static FileStamp of(Path file) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            return new FileStamp(attributes.fileKey(), attributes.lastModifiedTime(), attributes.size());
        } catch (IOException missing) {
            return new FileStamp(null, null, 0);
        }
    }

    boolean isSameFile(FileStamp earlier) {
        return modified != null && Objects.equals(key, earlier.key);
    }
}
