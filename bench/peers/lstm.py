"""A training step of PyTorch's BiLSTM, for bench/suites/layers.ts."""

import torch


def step(shape, inputs, weights, hidden):
    x = torch.from_numpy(inputs).reshape(shape).requires_grad_()
    lstm = torch.nn.LSTM(shape[2], hidden, batch_first=True, bidirectional=True)
    with torch.no_grad():
        for direction, (by_input, recurrent, bias, second_bias) in enumerate(lstm.all_weights):
            given = [torch.from_numpy(values) for values in weights[3 * direction : 3 * direction + 3]]
            by_input.copy_(given[0].reshape(-1, 4 * hidden).T)
            recurrent.copy_(given[1].reshape(-1, 4 * hidden).T)
            bias.copy_(given[2])
            second_bias.zero_()
    optimizer = torch.optim.SGD(lstm.parameters(), lr=1e-6)

    def run():
        optimizer.zero_grad()
        x.grad = None
        loss = lstm(x)[0].square().sum()
        loss.backward()
        optimizer.step()
        biases = [bias.grad for _, _, bias, _ in lstm.all_weights]
        return [loss.detach(), x.grad[0, 0], *biases]

    return run
