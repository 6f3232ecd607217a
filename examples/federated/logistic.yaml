# rt federate examples/federated/logistic.yaml --data /usr/share/datasets/fashion-mnist
model_config: {model_type: LR}
strategy: FedAvg
server_config:
  max_iteration: 100
  num_clients_per_iteration: 10
  rec_freq: 20
  optimizer_config: {type: sgd, lr: 1.0}
client_config:
  data_config: {train: {batch_size: 10}}
  optimizer_config: {type: sgd, lr: 0.03}
