import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Refuses a new topic whose max.message.bytes is over the broker's message.cap. */
public class MessageCap implements CreateTopicPolicy {
  private long cap;

  public void configure(Map<String, ?> broker) {
    cap = Long.parseLong(broker.get("message.cap").toString());
  }

  public void validate(RequestMetadata topic) {
    if (Long.parseLong(topic.configs().getOrDefault("max.message.bytes", "0")) > cap) {
      throw new PolicyViolationException("max.message.bytes is over " + cap);
    }
  }

  public void close() {}
}
