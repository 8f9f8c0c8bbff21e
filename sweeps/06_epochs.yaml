# The paper's experiments on epochs and settings, for its BiLSTM with attention, from Gofa to English:
#   plainlab run 06 --sweep sweeps/06_epochs.yaml
# A sweep's scores are on test verses. To choose a setting, read valid_loss in each cell's history.csv.
profile: workshop
architectures: [[bilstm-attention]]
direction: forward
ladder: false
better: false
epochs: [2, 4, 8]
learning_rate: [0.001, 0.01]
