import kafka.server.KafkaConfig;
import org.apache.kafka.common.utils.Utils;

/** Prints one line for each properties file: nothing if Kafka accepts it, else why not. */
public class KafkaVerdicts {
  public static void main(String[] files) {
    for (String file : files) {
      try {
        KafkaConfig.fromProps(Utils.loadProps(file), false);
        System.out.println("verdict:");
      } catch (Exception refusal) {
        System.out.println("verdict:" + refusal.toString().replaceAll("\\s", " "));
      }
    }
  }
}
