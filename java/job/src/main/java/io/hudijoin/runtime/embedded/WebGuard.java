package io.hudijoin.runtime.embedded;

import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.io.network.netty.InboundChannelHandlerFactory;
import org.apache.flink.shaded.guava31.com.google.common.hash.Hashing;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.Channel;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelFutureListener;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInitializer;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPipeline;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.DefaultFullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.FullHttpResponse;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpHeaderNames;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpRequest;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpResponseStatus;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpServerCodec;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpUtil;
import org.apache.flink.shaded.netty4.io.netty.handler.codec.http.HttpVersion;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;

/**
 * Has an embedded Flink's REST port serve only the paths that start with a secret. The web UI's
 * links are relative, so they keep it. A cookie would not do, since a browser sends that to every
 * port of the host. Flink finds this class as a service.
 */
public final class WebGuard implements InboundChannelHandlerFactory {
  /** Not the secret itself, since Flink logs its options. */
  private static final ConfigOption<String> DIGEST =
      ConfigOptions.key("hudijoin.web.digest").stringType().noDefaultValue();

  /** Returns a new secret, which a cluster with these settings asks for. */
  static String install(Configuration settings) {
    String secret = UUID.randomUUID().toString().replace("-", "");
    settings.set(DIGEST, digest(secret));
    return secret;
  }

  @Override
  public int priority() {
    return 0;
  }

  /** Flink would put the gate behind its handler of uploads, which writes them to disk. */
  @Override
  public Optional<ChannelHandler> createHandler(Configuration settings, Map<String, String> any) {
    if (!settings.contains(DIGEST)) {
      return Optional.empty();
    }
    Gate gate = new Gate(settings.get(DIGEST));
    return Optional.of(
        new ChannelInitializer<Channel>() {
          @Override
          protected void initChannel(Channel channel) {
            ChannelPipeline steps = channel.pipeline();
            steps.addAfter(steps.context(HttpServerCodec.class).name(), null, gate);
          }
        });
  }

  private static String digest(String secret) {
    return Hashing.sha256().hashString(secret, StandardCharsets.UTF_8).toString();
  }

  /** Checks each request of one connection, and takes the secret off its path. */
  private static final class Gate extends ChannelInboundHandlerAdapter {
    private final String digest;
    private boolean closed;

    Gate(String digest) {
      this.digest = digest;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      if (!closed && message instanceof HttpRequest request) {
        admit(context, request);
      }
      if (closed) {
        ReferenceCountUtil.release(message);
      } else {
        context.fireChannelRead(message);
      }
    }

    private void admit(ChannelHandlerContext context, HttpRequest request) {
      String[] parts = request.uri().split("/", 3);
      if (parts.length < 2 || !digest(parts[1]).equals(digest)) {
        String text =
            "This address lacks the run's secret.\nFix: use the one that `hudijoin status`"
                + " prints for the user who submitted the job.\n";
        close(context, page(HttpResponseStatus.FORBIDDEN, text));
      } else if (parts.length == 2) {
        FullHttpResponse moved = page(HttpResponseStatus.TEMPORARY_REDIRECT, "");
        moved.headers().set(HttpHeaderNames.LOCATION, "/" + parts[1] + "/");
        close(context, moved);
      } else {
        request.setUri("/" + parts[2]);
      }
    }

    private void close(ChannelHandlerContext context, FullHttpResponse answer) {
      closed = true;
      context.writeAndFlush(answer).addListener(ChannelFutureListener.CLOSE);
    }

    private static FullHttpResponse page(HttpResponseStatus status, String text) {
      FullHttpResponse page =
          new DefaultFullHttpResponse(
              HttpVersion.HTTP_1_1, status, Unpooled.copiedBuffer(text, StandardCharsets.UTF_8));
      page.headers().set(HttpHeaderNames.CONTENT_TYPE, "text/plain; charset=utf-8");
      HttpUtil.setContentLength(page, page.content().readableBytes());
      HttpUtil.setKeepAlive(page, false);
      return page;
    }
  }
}
