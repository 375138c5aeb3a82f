package io.hudijoin.runtime.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassLoaderCleanupTest {
  @Test
  void aJobReadsItsJarWhileTheLoaderOfTheLastIsClosed(@TempDir Path folder) throws IOException {
    Path jar = folder.resolve("driver.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry("messages"));
      out.write(7);
    }
    URL[] path = {jar.toUri().toURL()};
    ClassLoaderCleanup.keepJarsApart();

    URLClassLoader last = new URLClassLoader(path, null);
    last.getResourceAsStream("messages").close();
    try (URLClassLoader next = new URLClassLoader(path, null);
        InputStream messages = next.getResource("messages").openStream()) {
      last.close();
      assertThat(messages.read()).isEqualTo(7);
    }
  }
}
