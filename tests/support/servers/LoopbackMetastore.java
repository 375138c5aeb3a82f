import java.net.InetSocketAddress;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's own handler on a loopback port. Hive 2's main class listens on every interface. */
public class LoopbackMetastore {
  public static void main(String[] arguments) throws Exception {
    var settings = new HiveConf(HiveMetaStore.HMSHandler.class);
    var handler =
        RetryingHMSHandler.getProxy(
            settings, new HiveMetaStore.HMSHandler("loopback", settings, false), false);
    var socket =
        new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
    new TThreadPoolServer(
            new TThreadPoolServer.Args(socket)
                .processor(new TUGIBasedProcessor<>(handler))
                .transportFactory(new TUGIContainingTransport.Factory()))
        .serve();
  }
}
